"""Turning a turn's events into the one text that a plain chat client shows."""

import dataclasses
import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from uuid import UUID

from copydesk import wording
from copydesk.changesets.changes import SetStatus
from copydesk.providers.chat import Message, ToolCall
from copydesk.runs.run import Counts, Event, Run, RunStatus

_MARKUP = re.compile(r"[\\\[\]<>`*]")
_REVIEW_LINK = re.compile(r"(?:Review the changes|The changes were \w+): \S+/change-sets/[0-9a-f-]{36}")


@dataclass(frozen=True)
class Links:
    """The addresses of the backoffice's pages, as the client would reach them."""

    origin: str

    def review(self, run: Run) -> str:
        return f"{self.origin}/change-sets/{run.change_set_id}"

    def run(self, run: Run) -> str:
        return f"{self.origin}/runs/{run.id}"

    def file(self, upload_id: UUID) -> str:
        return f"{self.origin}/v1/files/file-{upload_id.hex}/content"


class Telling:
    """A streamed answer and a whole one have the same text, so that either can be sent back as history."""

    def __init__(self, on_text: Callable[[str], None], *, is_structured: bool) -> None:
        self.calls: list[ToolCall] = []
        self.warnings: list[str] = []
        self.files: dict[UUID, str] = {}
        """The names of those that the agent gives its user, by their uploads."""
        self.has_acted = False
        self.retry_after: float | None = None
        self._on_text = on_text
        self._is_structured = is_structured
        self._pieces: list[str] = []
        self._reply_begins = 0
        self._is_between_replies = False

    @property
    def text(self) -> str:
        return "".join(self._pieces)

    def listen(self, event: Event) -> None:
        data = event.data
        match event.type:
            case "text" if not self._is_structured:  # JSON is told once it has been repaired and checked.
                self._tell(data["text"])
            case "tool.call":
                self.has_acted = self._is_between_replies = True
                self._reply_begins = len(self._pieces)
                if data.get("client"):
                    extra = {"extra_content": data["extra_content"]} if "extra_content" in data else {}
                    self.calls.append(ToolCall(data["id"], data["name"], data["arguments"], extra))
            case "retry":
                del self._pieces[self._reply_begins :]
                self._is_between_replies = True
            case "busy" if isinstance(data.get("seconds"), int | float):  # A workflow may emit anything.
                self.retry_after = data["seconds"]
            case "file":
                self.files[UUID(data["id"])] = data["name"]
            case "warning":
                self.warnings.append(data["message"])

    def finish(self, run: Run, set_status: SetStatus | None, links: Links | None) -> None:
        for paragraph in self.closing(run, set_status, links):
            self._is_between_replies = True
            self._tell(paragraph)

    def closing(self, run: Run, set_status: SetStatus | None, links: Links | None) -> Iterator[str]:
        """What `finish` tells. It is asked for earlier too, to know the client's transcript by.

        Without `links`, nothing is said of files, questions or changes: the client has its own way to.
        """
        if run.status is RunStatus.COMPLETED and not self.calls and run.output is not None:
            if self._is_structured or not isinstance(run.output, str):
                yield json.dumps(run.output, ensure_ascii=False)
            elif not self._pieces:
                yield run.output
        is_tallied = run.status is RunStatus.COMPLETED and (run.items.total or run.output is None)
        if is_tallied and not self._is_structured:
            yield _tally(run.items) + (f" See the run: {links.run(run)}" if links else "")
        if links is None:
            return
        if not self._is_structured:
            for upload_id, name in self.files.items():
                label = _MARKUP.sub(r"\\\g<0>", name)
                yield f"[{label}]({links.file(upload_id)})"
        if run.waiting:
            yield f"{run.waiting.text} Answer here: {links.run(run)}"
        elif set_status and not self._is_structured:
            lead = (
                "Review the changes" if set_status is SetStatus.PENDING else f"The changes were {set_status}"
            )
            yield f"{lead}: {links.review(run)}"

    def _tell(self, text: str) -> None:
        if self._is_between_replies:
            self._is_between_replies = False
            text = f"\n\n{text}" if self._pieces else text
        self._pieces.append(text)
        self._on_text(text)


def without_review_link(message: Message) -> Message:
    """A model that took the link for its own words would add one, also to a reply that edits nothing."""
    if message.role != "assistant":
        return message
    said, _, last = message.text.rstrip().rpartition("\n")
    if not (said.strip() and _REVIEW_LINK.fullmatch(last)):
        return message
    return dataclasses.replace(message, text=said.rstrip())


def _tally(items: Counts) -> str:
    """A workflow may have no words of its own."""
    if not items.total:
        return "It has finished."
    return f"{wording.count(items.done, 'page')} done, {items.failed} failed, {items.skipped} skipped."
