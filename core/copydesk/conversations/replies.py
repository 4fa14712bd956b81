"""What a turn has said and done, gathered from its run's events."""

import dataclasses
import json
import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, ClassVar

from copydesk.merging.diff import as_text
from copydesk.runs.journal import MAX_LOGGED_CHARACTERS
from copydesk.runs.run import Event, Run, RunStatus
from copydesk.values import json_object

_SHORT_ARGUMENT = re.compile(r'"\w+":\s*"(?:[^"\\]|\\.){0,200}"')


@dataclass(frozen=True)
class Text:
    kind: ClassVar = "text"
    text: str


@dataclass(frozen=True)
class Notice:
    kind: ClassVar = "notice"
    text: str


@dataclass(frozen=True)
class Call:
    kind: ClassVar = "call"
    id: str
    name: str
    arguments: str
    result: str | None = None
    failed: bool = False
    was_approved: bool = False
    is_for_client: bool = False

    @property
    def may_have_run(self) -> bool:
        """Once its turn has ended: whether it could have had an effect that nobody has heard of."""
        return self.was_approved and self.result is None

    @property
    def arguments_were_cut(self) -> bool:
        return len(self.arguments) >= MAX_LOGGED_CHARACTERS and not self.is_for_client

    @property
    def result_was_cut(self) -> bool:
        return len(self.result or "") >= MAX_LOGGED_CHARACTERS

    @property
    def values(self) -> dict[str, Any]:
        """The arguments. Of those that the log has cut, the short texts that came before the cut."""
        return json_object(self.arguments) or json_object(
            f"{{{', '.join(_SHORT_ARGUMENT.findall(self.arguments))}}}"
        )


Part = Text | Notice | Call


class Reply:
    def __init__(self) -> None:
        self.parts: list[Part] = []
        self.files: dict[str, str] = {}
        """The names of those that it gives its user, by their ids."""
        self.activity = ""
        """What holds the reply up, if anything is known to."""
        self._awaiting_approval = ""

    @property
    def calls(self) -> list[Call]:
        return [part for part in self.parts if isinstance(part, Call)]

    @property
    def is_handed_over(self) -> bool:
        """Whether it ends in calls for its client to make. Its output is then the text before them."""
        return any(call.is_for_client for call in self.calls)

    def take(self, events: Iterable[Event]) -> None:
        for event in events:
            data, self.activity = event.data, ""
            match event.type, data:
                case "text", {"text": str(text)} if text:
                    self.parts.append(Text(self._take_back_text() + text))
                case "tool.call", {"id": str(call_id), "name": str(name), "arguments": str(arguments)}:
                    self.parts.append(Call(call_id, name, arguments, is_for_client=bool(data.get("client"))))
                case "tool.result", {"id": str(call_id), "text": str(text), "failed": bool(failed)}:
                    self._update(call_id, result=text, failed=failed)
                case "file", {"id": str(upload_id), "name": str(name)}:
                    self.files[upload_id] = name
                case "run.waiting", {"call": {"id": str(call_id)}}:
                    # A subagent's call is not among them. It is part of the call that delegated.
                    open_calls = (call.id for call in reversed(self.calls) if call.result is None)
                    self._awaiting_approval = next(open_calls, call_id)
                case "subagent.start" | "subagent.tool.call" | "subagent.tool.result", {"agent": str(agent)}:
                    self.activity = f"{agent} is working on it"
                case "run.running", _ if self._awaiting_approval:  # A denial gets its result at once.
                    self._update(self._awaiting_approval, was_approved=True)
                    self._awaiting_approval = ""
                case "warning", {"message": str(message)} if Notice(message) not in self.parts:
                    # Before the text in hand, which it must not cut in two.
                    self.parts.insert(len(self.parts) - self._ends_in_text, Notice(message))
                case "retry", {"message": str(message)}:
                    self._take_back_text()
                    self.activity = f"Trying again. {message}"
                case "progress", {"what": str(what), "done": int(done), "total": total}:
                    self.activity = f"{what}: {done / total:.0%}" if total else what

    def close(self, run: Run) -> None:
        """A completed run's output has the last word: a workflow's, or a structured one, is not streamed."""
        if run.status is RunStatus.COMPLETED and as_text(run.output).strip() and not self.is_handed_over:
            self._take_back_text()
            fenced = f"```json\n{json.dumps(run.output, indent=2, ensure_ascii=False)}\n```"
            self.parts.append(Text(run.output if isinstance(run.output, str) else fenced))
        if run.finished_at:
            self.parts += (
                Notice(f"{call.name} was interrupted, and may have run. Check that before you ask again.")
                for call in self.calls
                if call.may_have_run
            )

    @property
    def _ends_in_text(self) -> bool:
        return bool(self.parts) and isinstance(self.parts[-1], Text)

    def _take_back_text(self) -> str:
        match self.parts:
            case [*_, Text(text)]:
                del self.parts[-1]
                return text
        return ""

    def _update(self, call_id: str, **news: Any) -> None:
        for number, part in enumerate(self.parts):
            if isinstance(part, Call) and part.id == call_id and part.result is None:
                self.parts[number] = dataclasses.replace(part, **news)
