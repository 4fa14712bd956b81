"""Choosing tests and running them. All of it is for admins."""

import contextlib
import itertools
from collections.abc import Generator, Sequence
from uuid import UUID, uuid4

from copydesk.accounts.actor import Actor, Right
from copydesk.agents.agent import AGENT, Agent
from copydesk.definitions.definition import Definition
from copydesk.definitions.lookup import find_record, get_record
from copydesk.definitions.store import Search
from copydesk.errors import InvalidInput, NotFound
from copydesk.evals.batches import Batches
from copydesk.evals.cases import EvalOptions, cases_of
from copydesk.evals.definition import TEST, Eval
from copydesk.evals.grader import Grader
from copydesk.evals.history import History
from copydesk.evals.metrics import Execution
from copydesk.evals.runner import Runner, Watcher
from copydesk.prompts.prompt import PROMPT, Prompt
from copydesk.storage import Database

MAX_TESTS = 1000


class Evals:
    def __init__(self, database: Database, runner: Runner) -> None:
        self.history = History(database)
        self.batches = Batches(database, self.run)
        self._database = database
        self._runner = runner

    def graders(self, actor: Actor) -> list[Grader]:
        actor.require(Right.ADMINISTER)
        return list(self._runner.registry.graders.values())

    def select(
        self,
        actor: Actor,
        keys: Sequence[str | UUID] = (),
        agent: str | None = None,
        tags: Sequence[str] = (),
    ) -> list[Definition[Eval]]:
        """The active tests, or those named, that are of this agent and have all the tags. Never none."""
        actor.require(Right.ADMINISTER)
        wanted = {("tags", tag.casefold()) for tag in tags}
        with self._database.read() as uow:
            if agent is not None:
                wanted.add(("testTargetId", str(get_record(uow, AGENT, agent).id)))
            # The store takes one value for each filter, so further tags are checked below.
            filters = dict(sorted(wanted), isActive="true")
            named = {record.id: record for record in (get_record(uow, TEST, key) for key in keys)}
            records = (
                named.values() or uow.definitions.listing(Search(TEST.name, filters), 0, MAX_TESTS + 1).items
            )
        if len(records) > MAX_TESTS:
            raise InvalidInput(f"More than {MAX_TESTS:,} tests match. Choose some by agent or by tag.")
        tests = [test for test in map(TEST.definition, records) if wanted <= TEST.keys(test.body)]
        if idle := [test.alias for test in tests if not test.body.is_active]:
            raise InvalidInput(f"The test {idle[0]!r} is switched off. Set its isActive, or leave it out.")
        if not tests:
            raise NotFound("No active test matches, so nothing was checked. Widen the choice, or add a test.")
        return tests

    def run(
        self,
        actor: Actor,
        tests: Sequence[Definition[Eval]],
        options: EvalOptions,
        watcher: Watcher | None = None,
    ) -> Generator[Execution]:
        """Yield each test's execution once it is stored. Closing this cancels the rest, and keeps none."""
        batch_id = uuid4()
        planned = [cases_of(test, self._target(test), options, batch_id) for test in tests]
        every_case = list(itertools.chain(*planned))
        with contextlib.closing(self._runner.run(actor, every_case, watcher)) as results:
            for cases in planned:
                yield self.history.add(actor, list(itertools.islice(results, len(cases))), options.tolerance)

    def _target(self, test: Definition[Eval]) -> Agent | Prompt:
        with self._database.read() as uow:
            if record := find_record(uow, PROMPT, test.body.test_target_id):
                return PROMPT.definition(record).body
            return AGENT.definition(get_record(uow, AGENT, test.body.test_target_id)).body
