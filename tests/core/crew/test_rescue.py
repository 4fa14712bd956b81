import contextlib
from types import SimpleNamespace

import pytest

from copydesk import tool
from copydesk.crew.membership import Membership
from copydesk.crew.rescue import rescue_lost_runs
from copydesk.errors import CopydeskError, DatabaseDown
from copydesk.runs.executor import MAX_CRASHES
from copydesk.runs.run import RunRequest, Turn
from copydesk.runs.transitions import QUEUED_RUNS
from copydesk.testing import call
from support.services import until


def rescue(site, run, attempts=()):
    rescue_lost_runs(site.core.database, SimpleNamespace(attempts=lambda: dict(attempts)))
    return site.core.runs.get(site.admin, run.id)


def relay(site):
    with site.core.database.write() as uow:
        for number in uow.outbox.waiting(QUEUED_RUNS):
            uow.outbox.remove(number)


def test_a_run_is_queued_again_only_if_neither_the_outbox_nor_the_queue_nor_a_worker_has_it(any_site):
    Membership(any_site.core.database, 15).join()
    run = any_site.start("assistant", "Hi")
    attempt = run.id, run.attempt
    assert rescue(any_site, run).attempt == 1
    relay(any_site)
    assert rescue(any_site, run, {attempt: None}).attempt == 1
    assert rescue(any_site, run, {attempt: any_site.core.database.process}).attempt == 1
    assert rescue(any_site, run, {attempt: "a dead process"}).attempt == 2
    relay(any_site)
    assert (rescue(any_site, run).attempt, rescue(any_site, run).crashes) == (3, 0)


def test_a_database_that_fails_under_a_tool_is_not_the_models_to_explain_away(site):
    faults = [DatabaseDown("The disk is full.")]

    @tool(scope="shaky")
    def look() -> str:
        """Look something up."""
        if faults:
            raise faults.pop()
        return "Found."

    site.add_tools(look)
    site.add_agent("looker", allowedToolIds=["look"])
    site.add_page("/a")
    site.model.respond(
        lambda request: call("look") if request.messages[-1].role == "user" else request.messages[-1].text
    )
    run = site.start("looker", "Look.", each=["all"])
    with pytest.raises(DatabaseDown):
        site.finish(run)
    relay(site)
    ended = site.finish(rescue(site, run))
    assert (ended["status"], ended["output"], ended["items"]["failed"]) == ("completed", "Found.", 0)


def test_a_run_that_the_database_always_fails_ends_and_says_so(site):
    def fail(step):
        raise DatabaseDown("The disk is full.")

    site.add_workflow(lambda flow: flow.step("write", fail))
    run = site.start("flow")
    for _ in range(MAX_CRASHES):
        with pytest.raises(DatabaseDown):
            site.finish(run)
        relay(site)
        run = rescue(site, run)
    assert "the database failed, 5 times" in site.finish(run)["error"]["message"]


def test_a_turn_whose_end_could_not_be_written_is_ended_once_the_database_is_back(site, monkeypatch):
    def refuse():
        raise DatabaseDown("The disk is full.")

    def reply(request):
        monkeypatch.setattr(site.core.database, "write", refuse)
        return "Hello."

    site.model.respond(reply)
    turn = site.core.turns.begin(site.admin, RunRequest(agent="assistant", prompt="Hi"), Turn())
    with pytest.raises(DatabaseDown):
        site.core.turns.carry_out(turn)
    monkeypatch.undo()
    site.core.worker.executor.end_cut_off_turns()
    ended = site.core.runs.get(site.admin, turn.id)
    assert (ended.status, ended.error.message) == ("failed", "The disk is full.")


def test_a_run_goes_on_though_the_queue_could_not_record_that_its_attempt_was_over(site, monkeypatch):
    faults = [DatabaseDown("The disk is full.")]

    def write(step):
        if faults:
            raise faults.pop()

    def refuse(*_, **__):
        raise OSError("The disk is full.")

    monkeypatch.setattr("dbos._sys_db.SystemDatabase.update_workflow_outcome", refuse)
    monkeypatch.setattr("copydesk_persistence.engine.IDLE_SECONDS", 0.5)
    monkeypatch.setattr(site.core.worker._membership, "beat_seconds", 0.1)
    site.add_workflow(lambda flow: flow.step("write", write))
    run = site.start("flow")
    site.core.worker.start(runs_only=True)
    until(lambda: site.core.runs.get(site.admin, run.id).status == "completed")
    assert not faults


def test_a_workflow_that_shrugs_off_an_outage_does_not_complete_with_its_items_undone(site):
    faults = [DatabaseDown("The disk is full.")]

    def work(step, item):
        if faults:
            raise faults.pop()

    def run(flow):
        with contextlib.suppress(CopydeskError):
            flow.map("all", "abc", work)

    site.add_workflow(run)
    started = site.start("flow", concurrency=1)
    with pytest.raises(DatabaseDown):
        site.finish(started)
    assert site.finish(started)["items"]["done"] == 3
