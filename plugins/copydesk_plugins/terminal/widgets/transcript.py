"""The conversation as it is read: messages, replies, tool calls and notes."""

import contextlib
import json
from collections.abc import Sequence
from typing import Literal

from textual.containers import Horizontal, VerticalScroll
from textual.content import Content
from textual.geometry import Size
from textual.widget import Widget
from textual.widgets import Button, Static

from copydesk_plugins.terminal.text import muted, one_line, plain

Tone = Literal["", "aside", "success", "warning", "failure", "command", "asked"]
MAX_SHOWN_CHARACTERS = 4000


class Passage(Widget):
    """Some blocks of a reply."""

    DEFAULT_CSS = "Passage { text-wrap: nowrap; }"

    def __init__(self) -> None:
        super().__init__()
        self.source = ""
        self._width = 0
        self._content = Content()

    def show(self, source: str) -> None:
        self.source, self._width = source, 0
        self.refresh(layout=True)

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        return self._at(width).plain.count("\n") + 1

    def render(self) -> Content:
        return self._at(self.size.width)

    def _at(self, width: int) -> Content:
        from copydesk_plugins.terminal.widgets.markdown import rendered  # Not needed to start.

        if width and width != self._width:
            self._width, self._content = width, rendered(self.source, width)
        return self._content


class ToolCall(Static):
    """One line, which a click opens."""

    def __init__(self, tool: str, arguments: str) -> None:
        super().__init__()
        self._tool = tool
        self._arguments = _spelled(arguments)[:MAX_SHOWN_CHARACTERS]
        self._mark = plain("○", "$warning")
        self._result = Content()
        self._has_failed = False

    def on_mount(self) -> None:
        self._show()

    def finish(self, result: str, *, failed: bool) -> None:
        self._mark = plain("✗", "$error") if failed else plain("✓", "$success")
        self._result = plain(result[:MAX_SHOWN_CHARACTERS], "$error" if failed else "")
        self._has_failed = failed
        self._show()

    def on_click(self) -> None:
        self.toggle_class("open")
        self._show()

    def _show(self) -> None:
        head = Content.assemble(self._mark, " ", plain(self._tool, "bold"), "  ")
        if self.has_class("open"):
            self.update(Content.assemble(head, muted(self._arguments), "\n", self._result))
            return
        reason = plain(f"\n  {one_line(self._result.plain)}", "$error") if self._has_failed else ""
        self.update(Content.assemble(head, muted(one_line(self._arguments)), reason))


class Offer(Horizontal):
    """Something that waits for the user, and the command that deals with it."""

    def __init__(self, text: str, label: str, command: str) -> None:
        button = Button(plain(label), "primary", action=f"app.command({command!r})", compact=True)
        button.can_focus = False
        super().__init__(Static(plain(text)), button)
        self.command = command


class Transcript(VerticalScroll, can_focus=False):
    def on_mount(self) -> None:
        self.anchor()

    def add(self, entry: Widget) -> None:
        last = self.children[-1] if self.children else None
        is_next_call = isinstance(entry, ToolCall) and isinstance(last, ToolCall)
        entry.set_class(is_next_call or bool(last and last.has_class("command")), "continued")
        if self.is_attached:  # A turn may end after the UI has.
            self.mount(entry)

    def note(self, text: str | Content, tone: Tone = "") -> None:
        self.add(Static(plain(text) if isinstance(text, str) else text, classes=tone))

    def table(self, rows: Sequence[tuple[str, object]]) -> None:
        width = max(len(name) for name, _ in rows) + 2
        lines = (plain(name.ljust(width), "$text-muted") + plain(value) for name, value in rows)
        self.note(Content("\n").join(lines))

    def offer(self, text: str, label: str, command: str) -> None:
        self.withdraw(command)
        self.add(Offer(text, label, command))

    def withdraw(self, command: str) -> None:
        self.remove_children([each for each in self.query_children(Offer) if each.command == command])


def _spelled(arguments: str) -> str:
    with contextlib.suppress(ValueError, AttributeError, RecursionError):
        return " · ".join(
            f"{name}: {value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)}"
            for name, value in json.loads(arguments).items()
        )
    return arguments
