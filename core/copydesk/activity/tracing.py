"""Keeping up with one run by its events."""

import dataclasses
from dataclasses import dataclass
from uuid import UUID

from copydesk.activity.occupation import Occupation, State
from copydesk.conversations.replies import Call
from copydesk.runs.run import Event, Run, RunStatus
from copydesk.storage import UnitOfWork

MAX_EVENTS_BACK = 2000
"""A sweep has tens of thousands, and only its latest say what it is doing."""
MAX_CHARACTERS = 200
_TELLING = ("tool.call", "subagent.start", "subagent.tool.call", "subagent.end")


@dataclass
class _Helper:
    agent: str
    task: str
    parent: str | None
    call: Call | None = None
    has_ended: bool = False


class Trace:
    def __init__(self, uow: UnitOfWork, run: Run, viewer_id: UUID) -> None:
        user = uow.accounts.user(run.user_id)
        self.run = run
        self.is_own_turn = (
            run.turn is not None and run.user_id == viewer_id and uow.conversations.holds(run.id)
        )
        """Whether it belongs to one of its viewer's conversations."""
        self._username = user.username if user else ""
        self._call: Call | None = None
        self._helpers: dict[str, _Helper] = {}
        self._read = 0
        self._take(uow)

    def catch_up(self, uow: UnitOfWork, last_event: int | None) -> None:
        """Without the number of its last event, it is read to find that out."""
        self._helpers = {key: each for key, each in self._helpers.items() if not each.has_ended}
        if last_event != self.run.last_event:
            self.run = uow.runs.get(self.run.id) or self.run
            self._take(uow)

    def occupations(self, conversation_id: UUID | None = None) -> list[Occupation]:
        """The run's own, or its conversation's, and then its subagents'."""
        run = self.run
        state: State = "idle" if conversation_id and run.finished_at else run.status.value
        own = Occupation(
            id=str(conversation_id or run.id),
            kind="conversation" if conversation_id else "run",
            agent=run.feature.alias,
            title=_short(run.request.prompt or run.title),
            username=self._username,
            state=state,
            detail=_short(_detail(run)),
            run_id=str(run.id),
        )
        if run.finished_at:
            return [own]
        helpers = (
            dataclasses.replace(
                _calling(own, each.call),
                id=f"{run.id}/{key}",
                kind="subagent",
                parent_id=f"{run.id}/{each.parent}" if each.parent in self._helpers else own.id,
                agent=each.agent,
                title=_short(each.task),
                state="completed" if each.has_ended else state,
                detail="",
            )
            for key, each in self._helpers.items()
        )
        return [_calling(own, self._call), *helpers]

    def _take(self, uow: UnitOfWork) -> None:
        is_first, last = not self._read, self.run.last_event
        for event in uow.runs.events(self.run.id, max(self._read, last - MAX_EVENTS_BACK), None, _TELLING):
            self._note(event)
        self._read = last
        if is_first:
            self._helpers = {key: each for key, each in self._helpers.items() if not each.has_ended}

    def _note(self, event: Event) -> None:
        data = event.data
        key = f"{data.get('step')}/{data.get('delegation')}"
        match event.type, data:  # A workflow may emit events of these names too, with anything in them.
            case "tool.call", {"name": str(name), "arguments": str(arguments)}:
                self._call = Call("", name, arguments)
            case "subagent.start", {"agent": str(agent), "task": str(task), "within": within}:
                self._helpers[key] = _Helper(agent, task, within and f"{data.get('step')}/{within}")
            case "subagent.tool.call", {"name": str(name), "arguments": str(arguments)} if (
                key in self._helpers
            ):
                self._helpers[key].call = Call("", name, arguments)
            case "subagent.end", _ if key in self._helpers:
                self._helpers[key].has_ended = True


def _calling(occupation: Occupation, call: Call | None) -> Occupation:
    texts = (each for each in (call.values.values() if call else ()) if isinstance(each, str))
    subject = next((each for each in texts if len(each) <= MAX_CHARACTERS), "")
    return dataclasses.replace(
        occupation, tool=_short(call.name) if call else "", tool_subject=_short(subject)
    )


def _detail(run: Run) -> str:
    if run.waiting:
        return run.waiting.text
    if run.error and run.status is RunStatus.FAILED:
        return run.error.message
    return f"{run.items.finished:,} of {run.items.total:,}" if run.items.total else ""


def _short(text: str) -> str:
    line = " ".join(text[: 2 * MAX_CHARACTERS].split())
    return line if len(line) <= MAX_CHARACTERS else f"{line[: MAX_CHARACTERS - 1]}…"
