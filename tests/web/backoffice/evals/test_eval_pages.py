import re
import threading
import time
from datetime import timedelta

import pytest
from markupsafe import escape

from copydesk.evals import batches
from copydesk.testing import call
from support.evals import add_test, execute, grader, says


@pytest.fixture
def admin(site, client_for):
    yield client_for("admin")
    site.core.evals.batches.close()


def settled(site):
    give_up_at = time.monotonic() + 60
    while (batch := site.core.evals.batches.latest(site.admin)).is_under_way:
        assert time.monotonic() < give_up_at
        time.sleep(0.02)
    return batch


def record_of(site, test):
    return site.core.evals.history.track_records(site.admin, [test.id])[test.id]


def hold_second_reply(site):
    """Returns an event for its being asked for, and one that lets it go."""
    asked, released = threading.Event(), threading.Event()
    site.model.script("Hi")
    site.model.concurrency = 1
    site.model.respond(lambda request: (asked.set(), released.wait(60), "Hi")[-1])
    return asked, released


def test_tests_run_behind_the_page_which_shows_their_progress(site, admin):
    tests = [add_test(site, says("Hi"), alias=alias) for alias in "ab"]
    asked, released = hold_second_reply(site)
    assert admin.post("/evals").status_code == 303
    assert asked.wait(60)
    page = admin.post("/evals", follow_redirects=True).text
    assert all(part in page for part in ("running already", "of 2 runs graded", "data-live"))
    released.set()
    assert (settled(site).state, settled(site).runs_done) == ("done", 2)
    assert [record_of(site, test).cards[0].tally.rate for test in tests] == [1, 1]
    assert "data-live" not in admin.get("/evals").text


def test_one_agents_tests_are_listed_and_run_alone(site, admin):
    agent = site.define("agent", "sub")
    tests = [add_test(site, says("Hi"), alias=f"of-{name}", agent=name) for name in ("assistant", "sub")]
    page = admin.get(f"/evals?agent={agent}").text
    assert re.findall(r">(of-\w+)</a>", page) == ["of-sub"]
    assert f'name="of" value="{agent}"' in page
    site.model.script("Hi")
    assert admin.post(f"/evals?agent={agent}", data={"of": agent}).location == f"/evals?agent={agent}"
    settled(site)
    assert [len(record_of(site, test).cards) for test in tests] == [0, 1]
    assert "No test matches" in admin.get("/evals?agent=nobody").text


def test_stopping_keeps_only_the_tests_that_finished(site, admin):
    tests = [add_test(site, says("Hi"), alias=alias) for alias in "ab"]
    asked = threading.Event()
    site.model.concurrency, reply = 1, site.model.chat
    site.model.script("Hi")
    site.model.chat = lambda request, call: (
        (asked.set(), call.cancellation.sleep(60)) if site.model.requests else reply(request, call)
    )
    admin.post("/evals")
    assert asked.wait(60)
    admin.post("/evals/batch/stop")
    assert settled(site).state == "stopped"
    assert [len(record_of(site, test).cards) for test in tests] == [1, 0]
    assert "were stopped after 1 of 2" in admin.get("/evals").text


def test_a_batch_that_fell_silent_is_reported_and_blocks_no_other(site, admin, monkeypatch):
    test = add_test(site, says("Hi"))
    with monkeypatch.context() as dead:
        dead.setattr(batches.Batches, "_carry_out", lambda *_: None)
        admin.post("/evals", data={"test": "check"})
    later = batches.now() + timedelta(minutes=2)
    monkeypatch.setattr(batches, "now", lambda: later)
    assert "The server stopped" in admin.get("/evals/check").text
    site.model.script("Hi")
    assert admin.post(f"/evals?back={test.id}", data={"test": "check"}).location == f"/evals/{test.id}"
    assert settled(site).state == "done"


def test_results_are_compared_with_the_baseline_regressions_first(site, admin):
    graders = [says(word) | {"name": f"Says {word}"} for word in ("always", "new", "old")]
    test = add_test(site, *graders)
    site.model.script("always old", "always new <b>")
    first = execute(site, test)
    assert "No baseline" in admin.get("/evals").text
    assert admin.post(f"/evals/check/baseline/{first.runs[0].id}").status_code == 303
    execute(site, test)
    page = admin.get("/evals/check").text
    assert re.findall(r'scope="row"[^>]*>Says (\w+)', page) == ["old", "new", "always"]
    assert all(part in page for part in ("Regressed", "Improved", "always new &lt;b&gt;"))
    assert "always old" in admin.get(f"/evals/check?execution={first.execution_id}").text
    assert "Those results are gone" in admin.get("/evals/check?execution=junk").text


def test_track_records_judge_as_the_command_does(any_site):
    site = any_site
    test = add_test(site, says("Hi"), variations=[{"name": "other"}])
    site.model.concurrency = 1
    site.model.script("Hi", "No", "Hi", "Hi", "No", "Hi", "Hi", "No")
    site.core.evals.history.set_baseline(site.admin, test.id, execute(site, test).runs[1].id)
    regressions = [execute(site, test).is_regression for _ in range(3)]
    record = record_of(site, test)
    assert [record.trend(card) for card in reversed(record.cards)] == [None, "better", "worse", "same"]
    assert regressions == [False, True, False]
    shallow = site.core.evals.history.track_records(site.admin, [test.id], depth=1)[test.id]
    assert list(shallow.cards) == [record.cards[0], record.baseline]


def test_a_run_shows_its_graders_reasons_and_transcript(site, admin):
    site.add_page("/hours", title="Hours")
    site.model.script(call("set_field", path="/hours", field="title", value="Late"), "Done.")
    (result,) = execute(site, add_test(site, grader("edits", equals="Early"))).runs
    page = admin.get("/evals/check").text
    assert all(part in page for part in ("Would edit /hours", "<code>set_field", f"/runs/{result.run_id}"))
    assert escape(result.grader_results[0].reason) in page


def test_what_cannot_run_says_why(site, admin):
    assert "No tests yet" in admin.get("/evals").text
    assert "No active test" in admin.post("/evals", follow_redirects=True).text
    add_test(site, says("Hi"), isActive=False)
    assert "switched off" in admin.get("/evals").text
    assert "Set its isActive" in admin.post("/evals", data={"test": "check"}, follow_redirects=True).text


def test_evals_are_for_admins_only(site, client_for):
    site.model.script("Hi")
    (result,) = execute(site, add_test(site, says("Hi"))).runs
    site.add_user("eve")
    eve = client_for("eve")
    answers = [eve.get("/evals"), eve.get("/evals/check"), eve.post("/evals"), eve.post("/evals/batch/stop")]
    assert {each.status_code for each in (*answers, eve.post(f"/evals/check/baseline/{result.id}"))} == {403}
