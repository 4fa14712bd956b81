"""A workflow that is told things while it runs."""

import contextlib
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from uuid import UUID

import pytest

from copydesk import Conflict, CopydeskError, Forbidden, InvalidInput, NotFound, Skip
from copydesk.runs import orders
from copydesk.runs.store import RunFilter


def told(flow):
    return [[order.name, order.value] for order in flow.orders()]


def until_go(*, approval=False):
    def work(flow):
        heard = told(flow)
        if not any(name == "go" for name, _ in heard):
            flow.wait("go", "Shall I?", ["yes", "no"], approval=approval)
        return heard

    return work


def waiting(site, actor=None, *, approval=False, **options):
    site.add_workflow(until_go(approval=approval), **options)
    return UUID(site.finish(site.start("flow", actor=actor))["id"])


def narrowed(actor, *scopes):
    return replace(actor, scopes=frozenset(scopes))


def refuse(step):
    step.note("Tried.")
    raise InvalidInput("No.")


def test_logged_steps_of_several_threads_each_end_once_in_the_log(any_site):
    meeting, seen = threading.Barrier(8, timeout=60), []

    def work(flow):
        def write(step, number):
            meeting.wait()
            step.content.create(f"/page{number}", {"title": "New"})
            return refuse(step) if number == 0 else number

        def perform(number):
            with contextlib.suppress(CopydeskError):
                flow.step(f"task{number}", lambda step: write(step, number), logged=True)

        flow.step("unlogged", lambda step: None)
        with ThreadPoolExecutor(8) as pool:
            list(pool.map(perform, range(8)))
        seen.append(flow.outcomes())
        flow.ask("again", "Again?")

    any_site.add_workflow(work)

    run = any_site.answer(any_site.run("flow"), "Yes")

    ended = [event.data for event in any_site.events(run) if event.type == "step.ended"]
    assert sorted(ended, key=str) == [{"name": f"task{n}", "error": None if n else "No."} for n in range(8)]
    assert {change.path for change in any_site.changes(run["changeSetId"])} == {
        f"/page{n}" for n in range(1, 8)
    }
    assert seen[0] == seen[1] == any_site.core.runs.outcomes(any_site.admin, UUID(run["id"]))
    assert (len(seen[0]), seen[0]["task3"].output) == (9, 3)


def test_outcomes_tell_of_steps_alone(site):
    def skip(step):
        raise Skip("Not today.")

    def work(flow):
        flow.map("items", ["a"], lambda step, item: item)
        flow.notify("hello", "Hello.")
        flow.step("skipped", skip)
        with contextlib.suppress(CopydeskError):
            flow.step("failed", refuse)
        return {name: [each.output, each.error, each.notes] for name, each in flow.outcomes().items()}

    site.add_workflow(work)

    assert site.run("flow")["output"] == {
        "skipped": [None, None, ["Not today."]],
        "failed": [None, "No.", ["Tried."]],
    }


def test_each_order_wakes_a_waiting_run_and_all_arrive_in_order(any_site):
    runs, admin, run_id = any_site.core.runs, any_site.admin, waiting(any_site)

    run = any_site.finish(runs.order(admin, run_id, "note", {"text": "Shorter."}))
    assert (run["status"], run["waiting"]["reason"]) == ("waiting", "pause")
    runs.order(admin, run_id, "note", None)
    run = any_site.finish(runs.order(admin, run_id, "go", True))

    assert run["output"] == [["note", {"text": "Shorter."}], ["note", None], ["go", True]]
    moments = [order.at for order in runs.orders(admin, run_id)]
    assert moments == sorted(moments)


def test_a_run_at_work_sees_an_order_at_its_next_look(site):
    def work(flow):
        before = told(flow)
        site.core.runs.order(site.admin, flow.id, "note", 1)
        return [before, told(flow)]

    site.add_workflow(work)

    assert site.run("flow")["output"] == [[], [["note", 1]]]


def test_an_order_between_the_last_look_and_the_wait_is_not_lost(any_site):
    def work(flow):
        if not (heard := told(flow)):
            any_site.core.runs.order(any_site.admin, flow.id, "go", "late")
            flow.wait("go", "Shall I?", [])
        return heard

    any_site.add_workflow(work)

    first = any_site.run("flow")
    run = any_site.finish(any_site.core.runs.get(any_site.admin, UUID(first["id"])))

    assert (first["status"], first["waiting"], run["output"]) == ("queued", None, [["go", "late"]])
    assert "run.waiting" not in [event.type for event in any_site.events(run)]


def test_a_workflow_that_takes_no_orders_still_waits_for_its_answer(site):
    site.add_workflow(lambda flow: flow.ask("name", "Who?"))
    run_id = UUID(site.run("flow")["id"])

    run = site.finish(site.core.runs.order(site.admin, run_id, "name", "Ann"))

    assert (run["status"], site.answer(run, "Bo")["output"]) == ("waiting", "Bo")


def test_an_answer_to_a_wait_arrives_as_an_order(site):
    run_id = waiting(site)

    with pytest.raises(InvalidInput, match="one of: yes, no"):
        site.core.runs.answer(site.admin, run_id, "perhaps")
    run = site.finish(site.core.runs.answer(narrowed(site.admin, "chat"), run_id, "no"))

    assert run["output"] == [["go", "no"]]
    assert [entry for entry in site.audited("change") if entry.run_id] == []


@pytest.mark.parametrize(
    "give",
    [
        lambda runs, actor, run_id: runs.answer(actor, run_id, "yes", "go"),
        lambda runs, actor, run_id: runs.order(actor, run_id, "go", "yes", approval=True),
        lambda runs, actor, run_id: runs.order(actor, run_id, "go", "yes"),
    ],
    ids=["answer", "approval", "order of the question's name"],
)
def test_an_approval_takes_the_scope_review_and_is_audited(site, give):
    ed = site.add_user("ed")
    run_id = waiting(site, ed, approval=True)

    with pytest.raises(Forbidden, match="review"):
        give(site.core.runs, narrowed(ed, "chat"), run_id)
    run = site.finish(give(site.core.runs, narrowed(ed, "review"), run_id))

    assert run["output"] == [["go", "yes"]]
    logged = [(e.action, e.user_name, e.details) for e in site.audited("change") if e.run_id == run_id]
    assert logged == [("run.yes", "ed", {"question": "go"})]


def test_only_its_user_and_admins_give_a_run_orders(site):
    ed, runs = site.add_user("ed"), site.core.runs
    run_id = waiting(site, ed)

    for stranger, refusal in (
        (site.add_user("eve"), NotFound),
        (site.add_user("vi", "viewer"), Forbidden),
        (narrowed(ed, "content"), Forbidden),
    ):
        with pytest.raises(refusal):
            runs.order(stranger, run_id, "go", "stranger")
    for read in runs.orders, runs.outcomes:
        with pytest.raises(NotFound):
            read(site.add_user(f"reader-{read.__name__}"), run_id)

    assert site.finish(runs.order(site.admin, run_id, "go", "admin"))["output"] == [["go", "admin"]]


def test_only_its_user_gives_orders_to_a_private_run(site):
    ed = site.add_user("ed")
    run_id = waiting(site, ed, private=True)

    with pytest.raises(Forbidden, match="private space"):
        site.core.runs.order(site.admin, run_id, "go", "admin")

    assert site.finish(site.core.runs.order(ed, run_id, "go", "ed"))["output"] == [["go", "ed"]]


@pytest.mark.parametrize(
    ("name", "value", "reason"),
    [
        ("retry", [], "Only a retry"),
        ("note", {1, 2}, "not a JSON value"),
        ("note", "\0", "NUL"),
        ("note", "x" * orders.MAX_ORDER_CHARACTERS, "Shorten it"),
    ],
    ids=["reserved", "set", "nul", "long"],
)
def test_a_bad_order_changes_nothing(site, name, value, reason):
    runs, run_id = site.core.runs, waiting(site)

    with pytest.raises(InvalidInput, match=reason):
        runs.order(site.admin, run_id, name, value)

    assert (runs.get(site.admin, run_id).status, runs.orders(site.admin, run_id)) == ("waiting", [])


def test_a_wait_cannot_be_named_as_a_retry_is(site):
    site.add_workflow(lambda flow: flow.wait("retry", "Again?", []))

    assert "Only a retry" in site.run("flow")["error"]["message"]


def test_a_run_that_has_had_all_its_orders_can_still_be_answered(site, monkeypatch):
    monkeypatch.setattr(orders, "MAX_ORDERS", 2)
    runs, run_id = site.core.runs, waiting(site)
    for number in range(2):
        run = site.finish(runs.order(site.admin, run_id, "note", number))

    with pytest.raises(InvalidInput, match="takes 2 orders"):
        runs.order(site.admin, run_id, "note", 2)

    assert site.answer(run, "yes")["output"] == [["note", 0], ["note", 1], ["go", "yes"]]


def test_a_stopped_run_keeps_orders_for_its_retry_and_a_completed_one_cannot_be_woken(site):
    runs, run_id = site.core.runs, waiting(site)
    runs.cancel(site.admin, run_id)

    assert runs.order(site.admin, run_id, "go", "yes").status == "cancelled"
    assert site.finish(runs.retry(site.admin, run_id))["output"] == [["go", "yes"], ["retry", []]]
    with pytest.raises(Conflict, match="has completed"):
        runs.order(site.admin, run_id, "note", 1)


def test_an_order_that_does_not_wake_a_run_is_kept_also_once_it_has_completed(site):
    runs, run_id = site.core.runs, waiting(site)

    assert runs.order(site.admin, run_id, "note", 1, wakes=False).status == "waiting"
    assert site.finish(runs.order(site.admin, run_id, "go", 2))["output"] == [["note", 1], ["go", 2]]
    assert runs.order(site.admin, run_id, "rating", 3, wakes=False).status == "completed"
    assert [order.value for order in runs.orders(site.admin, run_id)] == [1, 2, 3]


def test_a_workflows_own_event_named_order_is_no_order(site):
    def work(flow):
        flow.emit("order", product="Tea")
        return told(flow)

    site.add_workflow(work)

    assert site.run("flow")["output"] == []


@pytest.mark.parametrize("status", ["failed", "waiting"])
def test_a_retry_of_some_steps_lets_the_other_failures_stand(any_site, status):
    tried, runs = [], any_site.core.runs

    def work(flow):
        for name in "abc":
            with contextlib.suppress(CopydeskError):
                flow.step(name, lambda step, name=name: tried.append(name) or name == "c" or refuse(step))
        if ["retry", ["a"]] in told(flow):
            return told(flow)
        if status == "waiting":
            flow.wait("stuck", "What now?", [])
        raise InvalidInput("Stuck.")

    any_site.add_workflow(work)
    started = any_site.start("flow")
    run = any_site.finish(runs.order(any_site.admin, started.id, "note", 1))
    assert run["status"] == status

    run = any_site.finish(runs.retry(any_site.admin, started.id, ["a", "c", "unknown"]))

    assert (tried, run["output"]) == (["a", "b", "c", "a"], [["note", 1], ["retry", ["a"]]])


def test_a_waiting_run_is_retried_only_for_named_steps(site):
    run_id = waiting(site, subject=lambda job: "the plan")

    with pytest.raises(Conflict, match="nothing to retry"):
        site.core.runs.retry(site.admin, run_id)

    assert site.core.runs.retry(site.admin, run_id, ["a"]).status == "queued"
    assert site.core.runs.orders(site.admin, run_id) == []


def test_a_retry_of_steps_still_counts_the_items_that_failed(site):
    def work(flow):
        flow.map("items", "ab", lambda step, item: item == "a" or refuse(step))
        flow.step("last", refuse)

    site.add_workflow(work)
    run_id = UUID(site.run("flow")["id"])

    run = site.finish(site.core.runs.retry(site.admin, run_id, ["last"]))

    assert run["items"] == {"total": 2, "done": 1, "failed": 1, "skipped": 0}


def test_a_notice_is_given_once_however_often_the_workflow_is_entered(site):
    def work(flow):
        flow.notify("half", "Half done.")
        flow.notify("half", "Still half done.")
        flow.ask("on", "Go on?")

    site.add_workflow(work)

    run = site.answer(site.run("flow"), "Yes")

    notices = [event.data for event in site.events(run) if event.type == "notice"]
    assert (run["status"], notices) == ("completed", [{"name": "half", "text": "Half done."}])


@dataclass
class Goal:
    goal: str


def test_a_title_names_runs_that_may_be_alike_and_are_no_bulk_jobs(site):
    def work(flow):
        flow.wait("go", "Shall I?", [])

    site.add_workflow(work, inputs=Goal, title=lambda job: job.inputs.goal, runs_at_once=lambda job: 9)

    runs = [site.run("flow", inputs={"goal": goal}) for goal in ("Tea", "Tea", " ", "word " * 100)]
    site.core.runs.cancel(site.admin, UUID(runs[0]["id"]))
    site.core.runs.retry(site.admin, UUID(runs[0]["id"]))

    assert [run["title"] for run in runs[:3]] == ["flow: Tea", "flow: Tea", "flow"]
    assert len(runs[3]["title"]) <= 120
    assert site.core.runs.find(site.admin, RunFilter(subjects_of=())).total == 0
