"""Where the user types, and the palette that opens above it."""

from collections.abc import Callable
from dataclasses import dataclass

from textual import events
from textual.binding import Binding
from textual.content import Content
from textual.message import Message
from textual.widgets import OptionList, TextArea

from copydesk_plugins.terminal.history import History
from copydesk_plugins.terminal.language import tr
from copydesk_plugins.terminal.text import harmless, muted, one_line, plain

MAX_SUGGESTIONS = 200
_NEW_LINE_KEYS = ("ctrl+j", "shift+enter", "alt+enter")
_EDITING = {binding.key: binding.action for binding in Binding.make_bindings(TextArea.BINDINGS)}


@dataclass(frozen=True)
class Suggestion:
    label: str
    note: str
    completed: str
    """What Tab leaves before the cursor."""
    command: str = ""
    """What Enter runs. Without one, Enter only completes."""
    remaining: str = ""
    """What is left before the cursor once it has run."""


class Palette(OptionList, can_focus=False):
    def __init__(self) -> None:
        super().__init__()
        self.suggestions: list[Suggestion] = []

    def offer(self, suggestions: list[Suggestion]) -> None:
        self.suggestions = suggestions[:MAX_SUGGESTIONS]
        width = min(34, max((len(each.label) for each in self.suggestions), default=0))
        self.set_options(
            Content.assemble(plain(one_line(each.label).ljust(width)), "  ", muted(one_line(each.note)))
            for each in self.suggestions
        )
        self.highlighted = 0 if suggestions else None
        self.display = bool(suggestions)


class Composer(TextArea):
    @dataclass
    class Submitted(Message):
        text: str

    @dataclass
    class Picked(Message):
        command: str

    def __init__(self, history: History, suggest: Callable[[str], list[Suggestion]]) -> None:
        hint = tr("Ask something. / for commands, @ for files")
        super().__init__(placeholder=plain(hint), highlight_cursor_line=False)
        self.palette = Palette()
        self._past = history
        self._suggest = suggest
        self._is_searching = False
        self._suggested_for = ""

    def put(self, text: str) -> None:
        """Replace the text, without opening the palette."""
        self.text = self._suggested_for = harmless(text)
        self.move_cursor(self.document.end)
        self.palette.offer([])

    def give_back(self, text: str) -> None:
        """Return what could not be sent, before anything that has been typed since."""
        self.put(f"{text}\n{self.text}" if self.text else text)

    def suggest_again(self) -> None:
        self._suggested_for = self.text
        if self._is_searching:
            found = self._past.matching(self.text)
            self.palette.offer([Suggestion(one_line(each), "", each) for each in found])
        else:
            self.palette.offer(self._suggest(self.get_text_range((0, 0), self.cursor_location)))

    def accept(self, index: int, *, runs: bool) -> None:
        chosen = self.palette.suggestions[index]
        if self._is_searching:
            self._search(False)
            self.put(chosen.completed)
            return
        runs = runs and bool(chosen.command)
        before = harmless(chosen.remaining if runs else chosen.completed)
        self.replace(before, (0, 0), self.cursor_location, maintain_selection_offset=False)
        self.suggest_again()
        if runs:
            self.post_message(self.Picked(chosen.command))

    def on_text_area_changed(self) -> None:
        if self.text != self._suggested_for:
            self.suggest_again()

    def on_paste(self, event: events.Paste) -> None:
        event.text = harmless(event.text)
        event.stop()

    async def on_key(self, event: events.Key) -> None:
        if not event.is_printable:
            self.on_text_area_changed()  # Fast typing outruns that message.
        if self._palette_takes(event.key) or await self._takes(event.key):
            event.stop()
            event.prevent_default()

    def _palette_takes(self, key: str) -> bool:
        palette = self.palette
        if key == "escape" or (key == "enter" and self._is_searching and not palette.suggestions):
            self._search(False)
            palette.offer([])
        elif palette.highlighted is None:
            return False
        elif key == "up":
            palette.action_cursor_up()
        elif key == "down" or (key == "ctrl+r" and self._is_searching):
            palette.action_cursor_down()
        elif key == "tab" or (key == "enter" and (self.cursor_at_end_of_text or self.text[:1] != "/")):
            self.accept(palette.highlighted, runs=key == "enter")
        else:
            return False
        return True

    async def _takes(self, key: str) -> bool:
        if key == "enter":
            text = self.text.strip()
            self.put("")
            if text:
                self.post_message(self.Submitted(text))
        elif key in _NEW_LINE_KEYS:
            self.insert("\n")
        elif key == "ctrl+r":
            self._search(True)
            self.suggest_again()
        elif key == "up" and self.navigator.is_first_wrapped_line(self.cursor_location):
            self.put(self._past.step(-1, self.text))
        elif key == "down" and self.navigator.is_last_wrapped_line(self.cursor_location):
            self.put(self._past.step(1, self.text))
        elif key == "tab":
            self.suggest_again()
        elif key in _EDITING:  # As a binding, it would act after the keys that arrive just behind it.
            await self.run_action(_EDITING[key])
        else:
            return False
        return True

    def _search(self, is_on: bool) -> None:
        self._is_searching = is_on
        self.border_title = plain(tr("Search the history")) if is_on else None
