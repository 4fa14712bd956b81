"""Tools that a user's own client calls, with no agent between.

What they write to the site is staged all the same. Only a `Workbench` saves at once, in the user's own space.
"""

import dataclasses
import json
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any
from uuid import UUID, uuid4, uuid5

from copydesk import schemas
from copydesk.accounts.actor import Actor, Right, SpaceName
from copydesk.agents.agent import Agent
from copydesk.audit.entries import AuditEntry
from copydesk.belongings.holder import Holder
from copydesk.belongings.lockers import Lockers
from copydesk.cancellation import Cancellation
from copydesk.changesets.access import visible_set
from copydesk.changesets.changes import Change, ChangeSet, Summary
from copydesk.changesets.draft import Draft, Revision, revisions
from copydesk.changesets.staging import stage
from copydesk.content.reach import KNOWLEDGE, SITE, Reach
from copydesk.definitions.reader import DefinitionReader
from copydesk.errors import Forbidden, NotFound
from copydesk.plugins.registry import Registry
from copydesk.policy import read_policy
from copydesk.runs.backstage import outcome_of, snapshot
from copydesk.runs.exposure import Outside
from copydesk.runs.run import Feature, Run, RunRequest, RunStatus, Turn
from copydesk.runs.transitions import transition
from copydesk.schedules.service import Schedules
from copydesk.search.hits import Focus, Hit
from copydesk.search.service import Search
from copydesk.storage import Database, UnitOfWork
from copydesk.tools.availability import Switches, decide_availability
from copydesk.tools.served import ServedTools
from copydesk.tools.tool import Tool, ToolContext, takes_workbench
from copydesk.tools.toolbox import run_tool
from copydesk.values import check_json, now
from copydesk.workbench.bench import Workbench

_CLIENT = Feature(type="client", id=UUID("6d637000-0000-4000-8000-000000000000"), alias="MCP", version=0)
_TITLE = "Edits from an MCP client"


@dataclass(frozen=True)
class Called:
    text: str
    notes: list[str]
    staged_in: UUID | None
    """The change set, if this call added to it."""


class DirectTools:
    """The calls of one user and `client` share a pending change set, and each sees what is staged in it."""

    def __init__(
        self,
        database: Database,
        registry: Registry,
        search: Search,
        lockers: Lockers,
        workbench: Callable[[Actor], Workbench],
    ) -> None:
        self._database = database
        self._registry = registry
        self._search = search
        self._lockers = lockers
        self._workbench = workbench
        self._served = ServedTools(registry)

    def offered(self, actor: Actor) -> list[Tool]:
        if not actor.holds("content"):
            return []
        uses = ("read", "write") if actor.decide(Right.EDIT).allowed else ("read",)
        served, switches = self._served.all().values(), self._switches()
        return [tool for tool in served if tool.mcp in uses and decide_availability(tool, switches).allowed]

    def find(self, name: str) -> Tool | None:
        return self._served.all().get(name.casefold())

    def call(
        self, actor: Actor, client: str, tool: Tool, arguments: Mapping[str, Any], cancellation: Cancellation
    ) -> Called:
        """A call that fails stages nothing. It is audited either way."""
        check_json(arguments, "An argument")
        audit, notes = _Audit(actor, client, tool, arguments), list[str]()
        context = ToolContext(
            content=self._draft(actor, client, writable=tool.mcp == "write"),
            definitions=DefinitionReader(self._database, self._registry.kinds, lambda: actor),
            cancellation=cancellation,
            note=notes.append,
            outside=Outside(None, notes.append),  # The client's own user approves its calls.
            schedules=Schedules(self._database, self._registry, actor),
            _lockers=self._lockers,
            _holder=Holder(actor),
            _workbench=self._workbench(actor) if takes_workbench(tool) else None,
        )
        try:
            actor.require_scope("content")
            if tool.mcp == "write":
                actor.require(Right.EDIT)
            if not (available := decide_availability(tool, self._switches())).allowed:
                raise Forbidden(f"{tool.id} cannot be used. {available.reason}")
            text = run_tool(tool, arguments, context)
            edits = revisions(context.content)
            with self._database.write() as uow:
                set_id = _stage(uow, actor, client, edits) if edits else None
                audit.save(uow, text, is_part_of_set=set_id is not None)
        except BaseException as error:
            with self._database.write() as uow:
                audit.save(uow, None, **outcome_of(error))
            raise
        return Called(text, notes, set_id)

    def pending(self, actor: Actor, client: str, skip: int, take: int) -> tuple[Summary, list[Change]] | None:
        actor.require_scope("content")
        with self._database.read() as uow:
            pending = uow.change_sets.pending_of(_conversation(actor, client))
            if pending is None:
                return None
            try:
                return visible_set(uow, actor, pending.id), uow.change_sets.changes(pending.id, skip, take)
            except NotFound as error:
                raise NotFound(
                    "The pending changes touch pages that you no longer reach. Ask an admin."
                ) from error

    def _switches(self) -> Switches:
        with self._database.read() as uow:
            return read_policy(uow).tools

    def _draft(self, actor: Actor, client: str, *, writable: bool) -> Draft:
        def search(reach: Reach, query: str, take: int, focus: Focus) -> list[Hit]:
            # Admins read the audit log, so what is private stays out, as it does from a run on the site.
            is_open = reach.space in (SITE, KNOWLEDGE) or _space(actor) == "private"
            return self._search.within(reach, query, take, focus=focus) if is_open else []

        return Draft(
            self._database,
            lambda: actor,
            _conversation(actor, client),
            space=_space(actor),
            writable=writable,
            screen=lambda value, what, before: value,  # Guardrails belong to agents, and there is none.
            search=search,
        )


class _Audit:
    def __init__(self, actor: Actor, client: str, tool: Tool, arguments: Mapping[str, Any]) -> None:
        self._conversation_id = _conversation(actor, client)
        self._arguments = json.dumps(arguments, ensure_ascii=False)
        self._is_private = takes_workbench(tool)
        self._began = time.monotonic()
        self._entry = AuditEntry(
            kind="tool",
            action=tool.id,
            user_id=actor.id,
            user_name=actor.user.username,
            feature_type=_CLIENT.type,
            feature_id=_CLIENT.id,
            feature_alias=_CLIENT.alias,
        )

    def save(
        self, uow: UnitOfWork, result: str | None, *, is_part_of_set: bool = False, **outcome: Any
    ) -> None:
        pending = uow.change_sets.pending_of(self._conversation_id) if is_part_of_set else None
        keeps_text = read_policy(uow).retention.keep_text and not self._is_private
        if self._is_private:  # Admins read the log, and even an error may quote what was sent.
            outcome.pop("error_message", None)
        entry = dataclasses.replace(
            self._entry,
            run_id=pending.run_id if pending else None,
            duration_ms=round((time.monotonic() - self._began) * 1000),
            prompt_snapshot=snapshot(self._arguments) if keeps_text else None,
            response_snapshot=snapshot(result) if keeps_text and result is not None else None,
            **outcome,
        )
        uow.audit.save([entry])


def _stage(uow: UnitOfWork, actor: Actor, client: str, edits: Sequence[Revision]) -> UUID | None:
    """Every change set belongs to a run, so the first edit makes one, which lists the calls that staged."""
    conversation_id = _conversation(actor, client)
    uow.accounts.user_known_as(actor.id)  # A lock, or two calls at once could each open a set.
    pending = uow.change_sets.pending_of(conversation_id)
    if pending is None:
        run = transition(uow, _new_run(actor, conversation_id), RunStatus.COMPLETED)
        pending = ChangeSet(
            run_id=run.id,
            conversation_id=conversation_id,
            user_id=actor.id,
            title=_TITLE,
            created_at=run.created_at,  # A run's set is the last that was opened before it finished.
        )
    stage(uow, pending, edits, None)
    uow.runs.mark_staged(pending.run_id)
    return pending.id if uow.change_sets.pending_of(conversation_id) else None  # It may have taken all back.


def _new_run(actor: Actor, conversation_id: UUID) -> Run:
    space = _space(actor)
    return Run(
        id=uuid4(),
        user_id=actor.id,
        agent_id=_CLIENT.id,
        feature=_CLIENT,
        title=_TITLE,
        request=RunRequest(agent=_CLIENT.alias, prompt="To make the tool calls below.", space=space),
        turn=Turn(),  # Its caller stayed for it, so it is not a job.
        definition=schemas.dump(Agent()),
        conversation_id=conversation_id,
        roots=tuple(sorted(actor.reach().roots)) if space == "site" else (),
        created_at=now(),
    )


def _space(actor: Actor) -> SpaceName:
    return "private" if actor.is_member else "site"


def _conversation(actor: Actor, client: str) -> UUID:
    """In two steps, so that no thread that a chat client names can be the same."""
    return uuid5(uuid5(_CLIENT.id, str(actor.id)), client)
