"""Real workers on one PostgreSQL, which die, pause and stop in the midst of a sweep."""

import collections
import signal
import threading
import uuid

import pytest

from support.model_server import obey, order
from support.services import until

PAGES = {f"p{number:02}.md": "Open on Monday." for number in range(12)}
EXTEND = order("replace_text", path="{{path}}", old="Monday", new="Monday too")


@pytest.fixture
def held(model_server):
    """Each item waits between its edit and its end, until `let_go` is set."""
    items, let_go = [], threading.Event()

    def respond(request):
        if request["messages"][-1]["role"] == "tool":
            items.append(request["messages"][-1]["content"])
            let_go.wait(120)
        return obey(request)

    model_server.respond = respond
    yield items, let_go
    let_go.set()


@pytest.fixture
def crew(home, postgres_server):
    home.env["COPYDESK_DATABASE_URL"] = postgres_server.new_database(f"test_{uuid.uuid4().hex}")
    home.set_up(PAGES)
    return home


def sweep(home):
    request = {"agent": "assistant", "prompt": EXTEND, "each": ["all"], "concurrency": 2}
    return home.api("POST", "runs", request)["id"]


def assert_each_page_is_edited_once(home, run_id):
    run = home.wait_for(run_id)
    assert (run["status"], run["items"]) == (
        "completed",
        {"total": 12, "done": 12, "failed": 0, "skipped": 0},
    )
    changes = home.api("GET", f"change-sets/{run['changeSetId']}/changes")["items"]
    assert collections.Counter(change["after"] for change in changes) == {"Open on Monday too.": 12}


def test_a_sweep_spreads_over_workers_that_join_and_outlives_one_killed_and_one_paused(crew, held):
    items, let_go = held
    crew.serve()
    run_id = sweep(crew)
    until(lambda: len(items) == 2)
    killed, paused = crew.spawn("worker"), crew.spawn("worker")
    until(lambda: len(items) == 6)
    assert len(set(items)) == 6

    crew.kill(killed)
    paused.send_signal(signal.SIGSTOP)
    let_go.set()
    assert_each_page_is_edited_once(crew, run_id)
    paused.send_signal(signal.SIGCONT)
    until(lambda: "others have taken over its work" in (crew.path / "copydesk.log").read_text())
    assert_each_page_is_edited_once(crew, run_id)

    let_go.clear()
    items.clear()
    second = sweep(crew)
    until(lambda: len(items) == 4)  # It works again.
    let_go.set()
    assert_each_page_is_edited_once(crew, second)


def test_on_sigterm_a_worker_finishes_its_items_and_another_goes_on(crew, held, model_server):
    items, let_go = held
    crew.env["COPYDESK_DRAIN_SECONDS"] = "120"
    crew.env["COPYDESK_TAKEOVER_SECONDS"] = "120"  # Nobody waits for that.
    leader = crew.spawn("worker")
    until(lambda: "Working for" in leader.log.read_text())
    command = crew.spawn("run", "assistant", EXTEND, "--each", "all", "--concurrency", 2)
    until(lambda: len(items) == 2)
    leader.terminate()
    until(lambda: "Finishing" in leader.log.read_text())
    let_go.set()
    assert (leader.wait(60), "Traceback" in leader.log.read_text()) == (0, False)
    assert command.wait(60) == 0
    assert "12 pages: 12 done" in command.log.read_text()
    assert len(model_server.requests) == 2 * 12
