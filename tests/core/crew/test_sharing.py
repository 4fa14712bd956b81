"""One sweep and two workers, each held at the moment that matters."""

import collections
import threading
from concurrent.futures import ThreadPoolExecutor
from uuid import UUID

import pytest

from copydesk import Workflow, tool
from copydesk.crew.rescue import queue_again
from copydesk.errors import DatabaseDown
from copydesk.runs.exposure import sources_read
from copydesk.runs.step import backstage_of
from copydesk.testing import call
from support.services import until

ITEMS = list("abcdef")
SPREADING = {"spreads": True}


class Pair:
    """The leader takes the first item and waits in it until it is let go."""

    def __init__(self, add_worker, pool):
        self.leader, self.helper, self.pool = add_worker(), add_worker(), pool
        self.done = {self.leader: [], self.helper: []}
        self.leader_waits, self.let_leader_go = threading.Event(), threading.Event()

    def begin(self, in_helper=lambda step, item: None, in_leader=None, options=SPREADING):
        def workflow_of(desk):
            def work(step, item):
                if desk is self.helper:
                    in_helper(step, item)
                elif in_leader:
                    in_leader(step, item)
                else:
                    self.hold_leader()
                step.content.create(f"/{item}", {"by": "helper" if desk is self.helper else "leader"})
                self.done[desk].append(item)
                return item.upper()

            def run(flow):
                flow.step("before", lambda step: self.done[desk].append("before"))
                results = flow.map("all", ITEMS, work, **options)
                flow.step("after", lambda step: self.done[desk].append("after"))
                return results

            return run

        self.leader.add_workflow(workflow_of(self.leader))
        self.helper.core.registry.workflows["flow"] = Workflow(
            id="flow", name="flow", run=workflow_of(self.helper), scopes=("content-write",)
        )
        self.lead(self.leader.start("flow", concurrency=1))

    def hold_leader(self):
        self.leader_waits.set()
        self.let_leader_go.wait(60)

    def lead(self, run):
        self.run = run
        self.leading = self.pool.submit(self.leader.finish, run)
        until(self.leader_waits.is_set)

    def help(self):
        return self.pool.submit(self.helper.executor.help_with, self.run.id)

    def end(self):
        self.let_leader_go.set()
        return self.leading.result(60)

    def authors(self, run):
        changes = self.leader.changes(run["changeSetId"])
        return [(change.path, change.after) for change in changes if change.field == "by"]

    def on_offer(self):
        with self.leader.core.database.read() as uow:
            return uow.crew.on_offer()

    def dismiss(self, desk):
        with self.leader.core.database.write() as uow:
            uow.crew.remove(desk.membership.id)


@pytest.fixture
def pair(add_worker):
    with ThreadPoolExecutor() as pool:
        made = Pair(add_worker, pool)
        yield made
        made.let_leader_go.set()


@pytest.fixture
def pause():
    """Holds a step until it is let go."""

    def hold(*_):
        hold.reached.set()
        hold.let_go.wait(60)

    hold.reached, hold.let_go = threading.Event(), threading.Event()
    yield hold
    hold.let_go.set()


def test_a_helper_does_items_and_nothing_else_of_the_workflow(pair):
    pair.begin()
    assert [each.run_id for each in pair.on_offer()] == [pair.run.id]
    assert pair.help().result(60)
    run = pair.end()
    assert (run["status"], run["items"]["done"]) == ("completed", 6)
    assert run["output"] == {item: item.upper() for item in ITEMS}
    assert pair.done == {pair.leader: ["before", "a", "after"], pair.helper: list("bcdef")}
    assert [event.number for event in pair.leader.events(run)] == list(range(1, 11))


def test_a_map_is_not_offered_unless_it_says_that_it_spreads(pair):
    pair.begin(options={})
    assert pair.on_offer() == []
    assert pair.end()["items"]["done"] == 6


def test_a_worker_that_was_only_paused_cannot_stage_what_another_has_taken_over(pair, pause):
    pair.begin(pause)
    helping = pair.help()
    until(pause.reached.is_set)
    pair.dismiss(pair.helper)
    pair.helper.membership.beat()  # It wakes, and joins again before it gets to its item.
    pause.let_go.set()
    assert helping.result(60) is False
    run = pair.end()
    assert pair.done[pair.helper] == ["b"]
    assert pair.authors(run) == [(f"/{item}", "leader") for item in ITEMS]


def test_the_leader_waits_for_a_helpers_item_and_takes_it_when_the_helper_dies(pair, pause):
    pair.begin(pause)
    pair.help()
    until(pause.reached.is_set)
    pair.let_leader_go.set()
    until(lambda: "f" in pair.done[pair.leader])
    assert not pair.leading.done()
    pair.dismiss(pair.helper)
    assert pair.end()["items"] == {"total": 6, "done": 6, "failed": 0, "skipped": 0}
    pause.let_go.set()


def test_a_leader_that_was_only_paused_stages_nothing_after_its_successor_began(pair):
    pair.begin()
    pair.dismiss(pair.leader)
    queue_again(pair.helper.core.database, pair.run.id, pair.run.attempt)
    run = pair.helper.finish(pair.helper.core.runs.get(pair.helper.admin, pair.run.id))
    assert pair.end() == run
    assert pair.authors(run) == [(f"/{item}", "helper") for item in ITEMS]
    assert pair.done[pair.helper] == [*ITEMS, "after"]


def test_a_cancel_stops_the_helpers_too(pair):
    reached = threading.Event()
    pair.begin(lambda step, item: (reached.set(), step.cancellation.sleep(60)))
    helping = pair.help()
    until(reached.is_set)
    pair.leader.core.runs.cancel(pair.leader.admin, pair.run.id)
    helping.result(30)
    run = pair.end()
    assert (run["status"], run["changeSetId"], pair.on_offer()) == ("cancelled", None, [])


def test_a_helper_that_loses_the_database_gives_its_item_back_unfailed(pair):
    def fail(step, item):
        raise DatabaseDown("The database is away.")

    pair.begin(fail)
    with pytest.raises(DatabaseDown):
        pair.help().result(60)
    assert pair.end()["items"] == {"total": 6, "done": 6, "failed": 0, "skipped": 0}


def test_a_leader_that_drains_lets_every_item_in_hand_end_and_queues_the_rest(pair, pause):
    pair.begin(pause)
    helping = pair.help()
    until(pause.reached.is_set)
    pair.leader.executor.wind_down(60)
    pair.let_leader_go.set()
    until(lambda: not pair.on_offer())
    pause.let_go.set()
    helping.result(60)
    run = pair.end()
    assert (run["status"], pair.authors(run)) == ("queued", [("/a", "leader"), ("/b", "helper")])


def test_what_one_worker_has_read_from_outside_counts_for_all(pair):
    seen = []

    def in_leader(step, item):
        seen.append(backstage_of(step).context.exposure.sources())
        pair.hold_leader()
        seen.append(backstage_of(step).context.exposure.sources())
        step.read_outside("mail")

    pair.begin(lambda step, item: step.read_outside("the web"), in_leader)
    pair.help().result(60)
    run = pair.end()
    assert seen == [[], ["the web"]]
    with pair.leader.core.database.read() as uow:
        assert sources_read(uow, uow.runs.get(UUID(run["id"]))) == ["the web", "mail"]


def test_an_approval_that_a_helper_meets_is_asked_once_and_the_tool_runs_once(pair):
    sent = collections.Counter()

    @tool(scope="mail", destructive=True)
    def send(page: str) -> str:
        """Send a page."""
        sent[page] += 1
        return "Sent."

    def reply(desk):
        def respond(request):
            last = request.messages[-1]
            if desk is pair.leader:
                pair.hold_leader()
            return call("send", page="/b") if last.role == "user" and last.text == "/b" else "Done."

        return respond

    for desk in pair.leader, pair.helper:
        desk.add_tools(send)
        desk.model.respond(reply(desk))
    pair.leader.add_agent("sender", allowedToolIds=["send"])
    for item in "abc":
        pair.leader.add_page(f"/{item}")
    pair.lead(pair.leader.start("sender", "{{path}}", each=["all"], concurrency=1))
    pair.help().result(60)
    run = pair.end()
    assert (run["status"], run["items"]["done"], run["waiting"]["call"]["tool"]) == ("waiting", 2, "send")
    assert len(pair.leader.model.requests) == 1  # It went on from where the helper had paused.
    run = pair.helper.answer(run, "approve")
    assert (run["status"], run["items"]["done"], sent) == ("completed", 3, {"/b": 1})
