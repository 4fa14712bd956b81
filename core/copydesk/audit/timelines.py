"""What a run did, call by call, for whoever may see the run."""

import dataclasses
from collections.abc import Collection
from dataclasses import dataclass
from uuid import UUID

from copydesk.accounts.actor import Actor, Right
from copydesk.audit.entries import AuditEntry
from copydesk.audit.queries import CallQuery
from copydesk.conversations.conversation import FILE
from copydesk.conversations.replies import Reply
from copydesk.runs.answers import visible_run
from copydesk.runs.journal import MAX_LOGGED_CHARACTERS
from copydesk.runs.run import ANSWER, Event, Run
from copydesk.storage import Database, UnitOfWork
from copydesk.values import Listing, json_object

MAX_EVENTS = 200
_TOOL_EVENTS = ("tool.call", "tool.result", "subagent.tool.call", "subagent.tool.result")


@dataclass(frozen=True, kw_only=True)
class Account:
    """What a run's events add to its record."""

    warnings: list[str]
    answers: list[tuple[str, str]]
    """Each question with its answer."""
    paths: list[str]
    """The pages that its tools worked on. A sweep lists none: its items are its pages."""
    files: dict[str, str]
    """The names of those that it gave its user, by their ids."""


class Timelines:
    def __init__(self, database: Database) -> None:
        self._database = database

    def calls(
        self, actor: Actor, run_id: UUID, query: CallQuery, skip: int, take: int
    ) -> Listing[AuditEntry]:
        """Oldest first. Only an admin gets more of their texts than the run's events have shown."""
        with self._database.read() as uow:
            found = uow.audit.of_run(visible_run(uow, actor, run_id).id, query, skip, take)
            if actor.decide(Right.ADMINISTER).allowed:
                return found
            arguments = {_as_logged(each.prompt_snapshot) for each in found.items if each.kind == "tool"}
            shown = uow.audit.shown_arguments(run_id, arguments) if arguments else ()
        return Listing(found.total, [_for_its_user(entry, shown) for entry in found.items])

    def account(self, actor: Actor, run_id: UUID) -> Account:
        with self._database.read() as uow:
            run = visible_run(uow, actor, run_id)
            noted = uow.audit.events(run.id, ("warning", "run.waiting"), MAX_EVENTS)
            uses = [] if run.items.total else uow.audit.events(run.id, _TOOL_EVENTS, MAX_EVENTS)
            return Account(
                warnings=list(dict.fromkeys(e.data.get("message", "") for e in noted if e.type == "warning")),
                answers=_answers(uow, run, noted),
                paths=_paths(uses),
                files=_files(uow.audit.events(run.id, (FILE,), MAX_EVENTS)),
            )


def _answers(uow: UnitOfWork, run: Run, events: list[Event]) -> list[tuple[str, str]]:
    asked = {ANSWER + e.data["name"]: e.data["text"] for e in events if e.data.get("reason") == "question"}
    steps = uow.runs.steps(run.id) if asked else {}
    return [(text, str(steps[name].output)) for name, text in asked.items() if name in steps]


def _files(events: list[Event]) -> dict[str, str]:
    reply = Reply()
    reply.take(events)
    return reply.files


def _paths(uses: list[Event]) -> list[str]:
    succeeded = {each.data.get("id") for each in uses if each.data.get("failed") is False}
    calls = (each.data for each in uses if each.type.endswith(".call") and each.data.get("id") in succeeded)
    paths = (json_object(call.get("arguments")).get("path") for call in calls)
    return list(dict.fromkeys(path for path in paths if isinstance(path, str) and path != "/"))


def _as_logged(text: str | None) -> str:
    return (text or "")[:MAX_LOGGED_CHARACTERS]


def _for_its_user(entry: AuditEntry, shown: Collection[str]) -> AuditEntry:
    """A model's texts hold an admin's instructions. Arguments and reasons may hold what a rule withheld."""
    is_tool, arguments = entry.kind == "tool", _as_logged(entry.prompt_snapshot)
    verdicts = [verdict | {"reason": ""} for verdict in entry.details.get("guardrails", ())]
    return dataclasses.replace(
        entry,
        prompt_snapshot=arguments if is_tool and arguments in shown else None,
        response_snapshot=entry.response_snapshot and _as_logged(entry.response_snapshot)
        if is_tool
        else None,
        error_message=None if entry.action == "model.judge" else entry.error_message,
        details=entry.details | {"guardrails": verdicts},
    )
