"""What the steps of one attempt share."""

import dataclasses
import functools
import threading
import time
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any
from uuid import UUID

from copydesk.accounts.actor import Actor, Decision, ReadableSpace, Right
from copydesk.agents.access import decide_tool, decide_user, granted_servers
from copydesk.agents.agent import AGENT, Agent
from copydesk.anonymising.settings import strictest
from copydesk.belongings.lockers import Lockers
from copydesk.budgets.purse import Purse
from copydesk.changesets.draft import Draft
from copydesk.content.reach import KNOWLEDGE, SITE, Reach
from copydesk.conversations.uploads import Uploads
from copydesk.definitions.reader import DefinitionReader
from copydesk.errors import DatabaseDown, Forbidden
from copydesk.media.blobs import Blobs
from copydesk.memory.memory import NOTING
from copydesk.mounts.service import Mounts
from copydesk.plugins.registry import Registry
from copydesk.policy import read_policy
from copydesk.providers.link import Models
from copydesk.runs.backstage import Backstage
from copydesk.runs.citations import MAX_SOURCES, Retrieved
from copydesk.runs.equipment import Equipment, equip
from copydesk.runs.exposure import Exposure
from copydesk.runs.holding import RunHolder
from copydesk.runs.journal import Journal
from copydesk.runs.plan import chosen_paths, make_plan
from copydesk.runs.run import RETRY, SOURCES, Run, StepRecord, Turn
from copydesk.runs.step import Step
from copydesk.search.hits import Focus, Hit
from copydesk.search.service import Search
from copydesk.storage import Database, UnitOfWork
from copydesk.stored import load_stored
from copydesk.subagents.access import usable_subagents
from copydesk.tools.client import ClientTool
from copydesk.tools.tool import Tool

if TYPE_CHECKING:
    from copydesk.subagents.members import MemberContext

RECHECK_SECONDS = 0.25
_SHARED_SPACES: dict[str, ReadableSpace] = {SITE: "site", KNOWLEDGE: "knowledge"}


class RunContext:
    """A resumed run does the work that it began, but with the rights and guardrails of today."""

    working_for: tuple[UUID, ...] = ()
    """For a subagent, the agents above it, the run's own first."""

    outage: DatabaseDown | None = None
    """What kept a step from being recorded. The attempt cannot then end the run."""

    def __init__(
        self,
        database: Database,
        registry: Registry,
        models: Models,
        search: Search,
        blobs: Blobs,
        mounts: Mounts,
        lockers: Lockers,
        run: Run,
        journal: Journal,
    ) -> None:
        self.run = run
        self.journal = journal
        self.registry = registry
        self.blobs = blobs
        self._mounts = mounts
        self.lockers = lockers
        self.uploads = Uploads(database, registry, blobs)
        self.turn = run.turn or Turn()
        self.models = models
        self.database = database
        self._search = search
        self._listing_sources = threading.Lock()
        self._space = run.request.space or "site"
        self._known = Reach(SITE, run.roots)
        self._agent = load_stored(Agent, run.definition, "The run's agent")
        self._version = run.feature.version
        self.plan = make_plan(self._agent, run.request, registry)
        self.purse = Purse(database, run, journal, lambda uow: self._agent_now(uow) or self._agent)
        self._checked_at = time.monotonic()
        with database.read() as uow:
            self.actor = _acting_user(uow, run)
            self._require(self._decide_standing(self._agent_now(uow)))
            self.equipment = self._equip(uow)
            self.subagents = usable_subagents(
                uow, self.plan.agent, self.actor, (*self.working_for, run.agent_id)
            )
            self.memories = uow.memories.cards(run.user_id) if self.uses_memory else None
            """None unless both the agent and its user have memory on."""
            policy = read_policy(uow)
            self.switches = policy.tools
            self.keeps_text = policy.retention.keep_text and run.feature.type != NOTING
            self.recorded = uow.runs.steps(run.id)
            hiding = strictest([self.equipment.anonymisation, self.turn.anonymisation])
            self.link = (
                models.link_in(uow, self.equipment.profile_id, hiding, run.user_id)
                if self.plan.uses_model
                else None
            )
            self.purse.open_accounts(uow)
        # The cure for a failure may be a mended plugin.
        is_retried = any(name.startswith(RETRY) for name in self.recorded)
        self.tools = registry.tools if is_retried else registry.tools_at(run.created_at)
        self._note_reach(self.actor.reach(self._space))
        self.definitions = DefinitionReader(database, registry.kinds, lambda: self.actor)
        self.judge_link = functools.cache(
            functools.partial(models.link, inherited=hiding, user_id=run.user_id)
        )
        self.exposure = Exposure(self)
        self.holder = RunHolder(self)
        self.invented_placeholders: set[str] = set()
        self.members: dict[tuple[str, str | None], MemberContext] = {}
        self.hiring = threading.Lock()
        for warning in self.equipment.briefing.warnings:
            journal.warn(warning)

    @property
    def concurrency(self) -> int:
        return self.run.request.concurrency or (self.link.model.concurrency if self.link else 1)

    def mounted_tools(self) -> Sequence[Tool]:
        """Those of the MCP servers that the agent is granted. Without any, this costs no query."""
        aliases = granted_servers(self.plan.agent, self.actor) if self.turn.uses_tools else ()
        return self._mounts.tools(self.actor, aliases, self.journal.cancellation, self.journal.warn)

    @property
    def streams(self) -> bool:
        """Whether the model's words are the reply."""
        return not self.working_for and self.run.feature.type != NOTING

    @property
    def uses_memory(self) -> bool:
        """Only conversations do: a job or a test must do the same whoever starts it."""
        turn, is_agent = self.run.turn, self.run.feature.type == AGENT.name
        is_chat = is_agent and turn is not None and not turn.is_rehearsal and not self.plan.selectors
        return is_chat and self.turn.uses_memory and self._agent.uses_memory

    def latest(self, name: str) -> Any:
        """The output of a record that other workers may have amended, or None."""
        if self.journal.seat:
            with self.database.read() as uow:
                self.recorded.update(uow.runs.steps(self.run.id, [name]))
        return self.recorded[name].output if name in self.recorded else None

    def amend(self, name: str, change: Callable[[Any], Any]) -> None:
        """`change` is given the record's output, or None. Nothing is written if it changes nothing."""
        known = self.recorded[name].output if name in self.recorded else None
        if change(known) != known:
            self.recorded[name] = self.journal.amend(name, change)

    def select_pages(self) -> list[str]:
        with self.database.read() as uow:
            return chosen_paths(uow, self.actor.reach(self._space), self.plan, self.run.request)

    def new_step(self, name: str, item: str | None) -> Step:
        self._require_standing()
        workflow, backstage = self.plan.workflow, Backstage(self, name, item)
        draft = Draft(
            self.database,
            lambda: self.actor,
            self.run.conversation_id,
            space=self._space,
            writable=workflow is None or "content-write" in self.plan.scopes,
            screen=backstage.screen_edit,
            search=functools.partial(self._find, is_listed=item is None),
        )
        return Step(draft, backstage)

    def decide(self, tool: Tool | ClientTool) -> Decision:
        """Whether the tool is offered."""
        return decide_tool(self.plan.agent, tool, self.actor, self.switches)

    def decide_now(self, tool: Tool | ClientTool) -> Decision:
        """Whether the tool is still allowed. An admin who withdraws it need not wait for the run to end."""
        standing = self._standing()
        return decide_tool(self._agent, tool, self.actor, self.switches) if standing.allowed else standing

    def _equip(self, uow: UnitOfWork) -> Equipment:
        guarded = dataclasses.replace(self.plan.agent, guardrail_ids=self._agent.guardrail_ids)
        plan = dataclasses.replace(self.plan, agent=guarded)
        return equip(uow, self.actor, plan, self.run.request.profile, self.registry)

    def _require_standing(self) -> None:
        """Not for every step, since one that calls no model takes less time than asking does."""
        if time.monotonic() - self._checked_at >= RECHECK_SECONDS:
            self._require(self._standing())
            self._checked_at = time.monotonic()

    def _require(self, standing: Decision) -> None:
        if not standing.allowed:
            raise Forbidden(f"{self.run.feature.alias!r} can no longer be used. {standing.reason}")

    def _standing(self) -> Decision:
        with self.database.read() as uow:
            actor, agent = _acting_user(uow, self.run), self._agent_now(uow)
            self.switches = read_policy(uow).tools
        self._note_reach(actor.reach(self._space))
        self.actor = actor
        return self._decide_standing(agent)

    def _decide_standing(self, agent: Agent | None) -> Decision:
        if agent is None:
            return Decision(False, "The agent has been deleted.")
        return (
            decide_user(agent, self.actor)
            if agent.is_active
            else Decision(False, "The agent has been switched off.")
        )

    def _find(self, reach: Reach, query: str, take: int, focus: Focus, *, is_listed: bool) -> list[Hit]:
        if reach.space not in _SHARED_SPACES and self._space != "private":
            return []  # Admins see every run, and its user has not chosen to bring what is private into it.
        self._note_reach(reach)
        hits = self._search.within(reach, query, take, focus=focus)
        if hits and is_listed:
            space = _SHARED_SPACES.get(reach.space, "private")
            found = [vars(Retrieved(space=space, path=hit.path, title=hit.title)) for hit in hits]
            with self._listing_sources:
                known = self.recorded[SOURCES].output if SOURCES in self.recorded else []
                sources = {(each["space"], each["path"]): each for each in (*known, *found)}
                if (listed := list(sources.values())[-MAX_SOURCES:]) != known:
                    self.recorded[SOURCES] = StepRecord(name=SOURCES, output=listed)
                    self.journal.commit(self.recorded[SOURCES])
        return hits

    def _note_reach(self, reach: Reach) -> None:
        """A run in a private space may search the shared ones too."""
        if reach.space in _SHARED_SPACES and not all(map(self._known.covers, reach.roots)):
            self.journal.widen(reach.roots)
            self._known = Reach(SITE, (*self._known.roots, *reach.roots))

    def _agent_now(self, uow: UnitOfWork) -> Agent | None:
        if self.run.feature.type == AGENT.name:
            record = uow.definitions.by_id(self.run.agent_id)
            if record is None:
                return None
            if record.version != self._version:
                self._agent, self._version = AGENT.definition(record).body, record.version
        return self._agent


def _acting_user(uow: UnitOfWork, run: Run) -> Actor:
    """The run's user, with the rights that they have now."""
    user = uow.accounts.user(run.user_id)
    if user is None:
        raise Forbidden("The user who started this run no longer exists.")
    actor = Actor(user)
    actor.require(Right.RUN)
    return actor
