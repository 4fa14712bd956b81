import itertools
import threading
import time

import pytest
from playwright.sync_api import expect

from copydesk_web import kit

FOLLOW = """async () => {
  const { follow } = await import(new URL("stream.js", document.scripts[0].src));
  const main = document.querySelector("main");
  main.textContent = "";
  follow("/counting", (event) => (main.textContent += event.word)).then(() => (main.textContent += "."));
}"""


@pytest.fixture
def counting(app):
    """Sends a and b, and c once it is released. The first connection breaks after a."""
    release, connections = threading.Event(), itertools.count()

    @app.get("/counting")
    def count():
        def batches(after, breaks):
            for number, word in list(enumerate("abc", 1))[after:]:
                while word == "c" and not release.is_set():
                    yield []
                    time.sleep(0.1)
                yield [(number, {"word": word})]
                if breaks:
                    raise ConnectionAbortedError

        return kit.event_stream(batches(kit.last_event_id(), next(connections) == 0))

    yield release
    release.set()


def test_a_dropped_stream_resumes_with_no_event_lost_or_repeated(counting, visit):
    visit.allow("net::ERR_")
    page = visit("/account")
    page.evaluate(FOLLOW)
    expect(page.locator("main")).to_have_text("ab")
    counting.set()
    expect(page.locator("main")).to_have_text("abc.")


def test_twenty_tabs_all_follow_and_pages_still_load(counting, visit):
    visit.allow("net::ERR_")
    context = visit("/account").context
    tabs = [context.new_page() for _ in range(20)]
    for tab in tabs:
        tab.goto("/account")  # Six open streams would leave the browser no connection for this.
        tab.evaluate(FOLLOW)
        expect(tab.locator("main")).to_have_text("ab")
    counting.set()
    for tab in tabs:
        expect(tab.locator("main")).to_have_text("abc.")
