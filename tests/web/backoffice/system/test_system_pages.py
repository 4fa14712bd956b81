import re
import threading
import time
from uuid import uuid4

import pytest

from copydesk import tool
from copydesk.cancellation import Cancellation
from copydesk.plugins.loader import load_plugins
from copydesk.search.store import Outcome
from copydesk.sources.background import Task, start_task
from copydesk.sources.definition import SOURCE
from copydesk_web.app import create_app
from copydesk_web.backoffice.system import sources
from support.embeddings import MeaningSite
from support.receiver import SECRET, Receiver
from support.site import offering
from support.sources import Elsewhere

GLOSSARY = """
from flask import Blueprint
from copydesk import Pages, hookimpl

@hookimpl
def register_pages():
    return [Pages(id="glossary", blueprint=lambda: Blueprint("glossary", __name__))]
"""


@pytest.fixture
def admin(client_for, monkeypatch):
    monkeypatch.setattr(sources, "PATIENCE_SECONDS", 60)
    return client_for("admin")


@pytest.fixture
def far(site):
    source = Elsewhere(site, settings={"password": "hunter2"})
    source.put("hours", body="Open at nine.")
    return source


def press(client, address, **sent):
    return client.post(address, data=sent, follow_redirects=True).text


def test_only_admins_reach_these_pages(site, app, client_for, far):
    site.add_user("ed")
    editor, walked = client_for("ed"), 0
    for rule in app.url_map.iter_rules():
        if rule.endpoint.startswith(("system.", "people.", "deployments.")) and "token" not in rule.endpoint:
            address = re.sub(r"<uuid:\w+>", str(uuid4()), rule.rule).replace("<key>", "far")
            for method in rule.methods & {"GET", "POST"}:
                assert editor.open(address, method=method).status_code == 403, (method, address)
                walked += 1
    assert walked > 35


def test_plugins_are_listed_with_what_they_add_and_why_they_broke(site, admin, monkeypatch):
    @tool(scope="weather")
    def forecast() -> str:
        """Tell <tomorrow's> weather."""
        return "Rain"

    folder = site.core.config.home / "plugins"
    (folder / "broken.py").write_text("raise ValueError('No <key>')")
    monkeypatch.setattr(site.core, "registry", load_plugins(folder, [offering(tools=[forecast])]))
    listed = admin.get("/plugins").text
    assert all(words in listed for words in ("forecast", "Built in", "ValueError at line 1: No &lt;key&gt;"))
    assert re.search(r"<h2>weather</h2>.*forecast.*Tell &lt;tom", admin.get("/plugins/tools").text, re.DOTALL)


def test_a_dropped_in_plugins_pages_say_that_they_need_a_restart(site, admin):
    plugin = site.core.config.home / "plugins" / "glossary.py"
    plugin.write_text(GLOSSARY)
    site.core.registry.catch_up()
    assert "glossary.py has changed. Restart the server for its pages." in admin.get("/plugins").text

    plugin.unlink()
    site.core.registry.catch_up()
    assert "A restart is needed" not in admin.get("/plugins").text


def test_a_source_is_pulled_and_a_held_change_is_pushed_by_hand(site, admin, far):
    assert "Not pulled yet" in admin.get("/sources").text
    assert "Pulled: 1 new." in press(admin, "/sources/far/pull")
    writer, page = site.add_user("writer", denied_rights=["publish"]), site.page("/hours")
    site.sets.apply(
        writer, site.stage(lambda draft: draft.set_field(page.path, "body", "Open."), actor=writer)
    )
    shown = admin.get("/sources/far").text
    assert ["Held" in shown, "1 to push" in shown, "hunter2" in shown] == [True, True, False]
    assert "Pushed: 1 updated." in press(admin, "/sources/far/push")
    assert far.bodies() == {"/hours": "Open."}
    assert "In step" in admin.get("/sources").text


@pytest.mark.parametrize(("side", "body"), [("source", "Open at ten."), ("copydesk", "Open at six.")])
def test_a_conflict_is_settled_by_choosing_a_side(site, admin, far, side, body):
    far.pulled()
    far.put("hours", body="Open at ten.")
    site.edit("/hours", body="Open at six.")
    assert "Copydesk wins" in press(admin, "/sources/far/push")
    assert "Copydesk wins" not in press(admin, "/sources/far/push", prefer=side)
    assert (far.bodies()["/hours"], site.page("/hours").fields["body"]) == (body, body)


def test_a_push_that_breaks_off_says_why(site, admin, far):
    far.pulled()
    site.edit("/hours", body="Shut.")
    far.writes_left = 0
    assert "The push broke off. The line went dead." in press(admin, "/sources/far/push")
    assert "Broke off" in admin.get("/sources").text


def test_a_push_with_nothing_to_do_ends_an_earlier_trouble(admin, far):
    assert "Pull first." in press(admin, "/sources/far/push")
    far.pulled()
    assert "In step" in press(admin, "/sources/far/push")


def test_a_long_pull_goes_on_behind_a_live_page(admin, far, monkeypatch):
    may_answer = threading.Event()
    far.pull = lambda stamps: may_answer.wait(60) and list(far.entries.values())
    monkeypatch.setattr(sources, "PATIENCE_SECONDS", 0)
    shown = press(admin, "/sources/far/pull")
    assert ["admin began a pull" in shown, "data-live" in shown] == [True, True]
    assert "is under way" in press(admin, "/sources/far/push")
    may_answer.set()
    deadline = time.monotonic() + 60
    while "admin began" in (shown := admin.get("/sources/far").text) and time.monotonic() < deadline:
        time.sleep(0.02)
    assert "1 new." in shown


def test_a_sync_that_fails_outright_frees_its_source(any_site):
    source_id = any_site.core.definitions.get(any_site.admin, SOURCE, Elsewhere(any_site).alias).id
    outcome = start_task(
        any_site.core.database, source_id, Task(direction="pull", user_name="a"), lambda: 1 / 0
    )
    assert isinstance(outcome.exception(60), ZeroDivisionError)
    assert any_site.core.sources.task(any_site.admin, source_id) is None
    assert any_site.core.sources.start(any_site.admin, "far", "pull").result(60).error is None


def test_index_failures_are_listed_and_retried(site, admin):
    page = site.add_page("/scan", title="Scan")
    Elsewhere(site, "knowledge", name="Policies")
    site.core.search.catch_up(Cancellation())
    with site.core.database.write() as uow:
        uow.indexing.set_outcomes({page.id: Outcome("failed", "It is <encrypted>.")})
    shown = admin.get("/indexing").text
    assert all(words in shown for words in ("1 failed", "It is &lt;encrypted&gt;.", "Policies"))
    assert "encrypted" not in press(admin, "/indexing/retry")
    site.core.search.catch_up(Cancellation())
    assert "is being rebuilt" in press(admin, "/indexing/rebuild")
    assert site.core.search.backlog() == 1


def test_the_index_page_is_live_until_nothing_waits_and_names_the_model(tmp_path):
    with MeaningSite(tmp_path / "meaning") as site:
        client, token = (
            create_app(site.core).test_client(),
            site.core.accounts.create_token(site.admin, "admin"),
        )
        site.add_page("/cars", body="Cars")
        before = client.get("/indexing", headers={"Authorization": f"Bearer {token}"}).text
        site.index()
        after = client.get("/indexing", headers={"Authorization": f"Bearer {token}"}).text
    assert all(mark in before and mark not in after for mark in ('<progress max="1" value="0"', "data-live"))
    assert all(words in after for words in ("By words and meaning</dt><dd>1<", "model</dt><dd>one<"))


def test_a_webhook_is_tested_and_an_announcement_resent(site, admin):
    with Receiver() as receiver:
        site.define("webhook", "build", settings={"url": f"{receiver.url}?token=private", "secret": SECRET})
        assert "the receiver answered 204" in press(admin, "/webhooks/build/test")
        receiver.answers += [(500, {}, b""), (410, {}, b"<b>Gone</b>")]
        assert "The test did not arrive." in press(admin, "/webhooks/build/test")
        site.add_page("/news", title="News")
        site.core.webhooks.catch_up(Cancellation())
        shown = admin.get("/webhooks/build?status=failed").text + admin.get("/webhooks").text
        assert "Given up" in shown
        assert not any(text in shown for text in ("private", SECRET, "<b>Gone"))
        assert "Sending 1 announcement again." in press(admin, "/webhooks/build/resend")
        site.core.webhooks.catch_up(Cancellation())
        press(admin, f"/webhooks/build/resend/{receiver.calls[-1].id}")
        site.core.webhooks.catch_up(Cancellation())
    assert receiver.told()[2:] == [("content.create", "/news")] * 3
