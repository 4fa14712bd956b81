"""Writing a run's events into the transcript as they come."""

from uuid import UUID

from textual.timer import Timer

from copydesk_plugins.terminal.language import tr
from copydesk_plugins.terminal.server import Json
from copydesk_plugins.terminal.text import harmless, size
from copydesk_plugins.terminal.widgets.bars import Activity
from copydesk_plugins.terminal.widgets.transcript import Passage, ToolCall, Transcript

PASSAGE_CHARACTERS = 2000
"""A passage that is longer is closed at its last block, so that only a reply's end is drawn again."""
_DRAWN_CHARACTERS_A_SECOND = 20_000


class Reply:
    def __init__(self, transcript: Transcript, activity: Activity) -> None:
        self.files: dict[str, str] = {}
        """The names of those that the agent gives, by id."""
        self._transcript = transcript
        self._activity = activity
        self._pieces: list[str] = []
        self._stretch_begins = 0
        self._stretch: list[Passage] = []
        """The passages since the last tool call."""
        self._undrawn = ""
        self._drawing: Timer | None = None
        self._calls: dict[str, ToolCall] = {}
        self._warnings: set[str] = set()
        self._pages = self._finished_pages = 0

    @property
    def text(self) -> str:
        return "".join(self._pieces).strip()

    def take(self, event: Json) -> None:
        match event:
            case {"type": "text", "text": str(text)}:
                self.write(text)
            case {"type": "tool.call", "id": call_id, "name": name}:
                self.end_stretch()
                self._calls[call_id] = ToolCall(name, str(event.get("arguments", "")))
                self._transcript.add(self._calls[call_id])
                self._activity.say(f"{name}…")
            case {"type": "tool.result", "id": call_id} if call_id in self._calls:
                self._calls.pop(call_id).finish(event["text"], failed=event["failed"])
                self._activity.say(tr("Thinking…"))
            case {"type": "file", "id": upload_id, "name": name}:
                self.files[f"file-{UUID(upload_id).hex}"] = name
            case {"type": "retry", "message": message}:
                self._take_back()
                self._activity.say(f"{tr('Trying again…')} {message}")
            case {"type": "warning" | "guardrail", "message": message} | {"type": "notice", "text": message}:
                self.warn(message)
            case {"type": "progress", "what": what, "done": done, "total": total}:
                self._activity.say(f"{what}: {f'{done / total:.0%}' if total else size(done)}")
            case {"type": "items" | "item.done" | "item.failed" | "item.skipped" as kind}:
                self._pages += event.get("total", 0)
                self._finished_pages += kind != "items"
                self._activity.say(f"{tr('Pages')} {self._finished_pages}/{self._pages}")
                if kind == "item.failed":
                    self.warn(f"{event['item']}: {event['error']['message']}")

    def write(self, text: str) -> None:
        self._pieces.append(text)
        self._undrawn += text
        if self._drawing is None:
            waiting = len(self._stretch[-1].source) if self._stretch else 0
            self._drawing = self._transcript.set_timer(
                0.04 + waiting / _DRAWN_CHARACTERS_A_SECOND, self._draw
            )
            self._activity.say(tr("Writing…"))

    def warn(self, message: str) -> None:
        if message not in self._warnings:
            self._warnings.add(message)
            self._draw()
            self._transcript.note(f"! {message}", "warning")

    def end_stretch(self) -> None:
        self._draw()
        self._stretch, self._stretch_begins = [], len(self._pieces)

    def _take_back(self) -> None:
        del self._pieces[self._stretch_begins :]
        self._transcript.remove_children(self._stretch)
        self._stretch, self._undrawn = [], ""

    def _draw(self) -> None:
        from copydesk_plugins.terminal.widgets.markdown import passages  # Not needed to start.

        if self._drawing:
            self._drawing.stop()
        self._drawing = None
        if not self._undrawn or not (self._stretch or self._undrawn.strip()):
            return
        last = self._stretch.pop() if self._stretch else None
        source, self._undrawn = (last.source if last else "") + harmless(self._undrawn), ""
        for part in passages(source, PASSAGE_CHARACTERS):
            passage = last or Passage()
            passage.show(part)
            if passage is not last:
                self._transcript.add(passage)
            self._stretch.append(passage)
            last = None
