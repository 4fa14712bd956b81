"""What all dialogs share, and the simplest two."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable, Sequence
from typing import TYPE_CHECKING, ClassVar, Generic, TypeVar

from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Horizontal, Vertical
from textual.content import Content
from textual.screen import ModalScreen
from textual.widgets import Button, OptionList, Static

from copydesk import CopydeskError
from copydesk_plugins.terminal.language import tr
from copydesk_plugins.terminal.text import muted, one_line, plain
from copydesk_plugins.terminal.widgets.transcript import Tone

if TYPE_CHECKING:
    from copydesk_plugins.terminal.app import Terminal

T = TypeVar("T")


def button(label: str, action: str, *, is_main: bool = False) -> Button:
    """Its id is the name of the dialog's action that it runs."""
    variant = "primary" if is_main else "default"
    made = Button(plain(label), variant, id=action, action=f"screen.{action}", compact=True)  # type: ignore[arg-type]
    made.active_effect_duration = 0
    return made


def columns(rows: Sequence[tuple[str, str]]) -> list[Content]:
    """Names, with a remark on each."""
    width = min(40, max((len(name) for name, _ in rows), default=0))
    return [
        Content.assemble(plain(one_line(name).ljust(width)), "  ", muted(one_line(note)))
        for name, note in rows
    ]


class Dialog(ModalScreen[T | None], Generic[T]):
    """Gives None if it is closed with Esc."""

    BINDINGS: ClassVar[list[BindingType]] = [("escape", "close")]
    app: "Terminal"

    def __init__(self, heading: str) -> None:
        super().__init__()
        self._heading = heading
        self._outcome = Static(id="outcome")
        self._in_turn = asyncio.Lock()

    def body(self) -> ComposeResult:
        return ()

    def buttons(self) -> Iterable[Button]:
        return ()

    def compose(self) -> ComposeResult:
        with Vertical(id="box") as box:
            box.border_title = plain(one_line(self._heading))
            box.border_subtitle = plain(tr("Esc closes"))
            yield from self.body()
            yield self._outcome
            if buttons := list(self.buttons()):
                yield Horizontal(*buttons, classes="buttons")

    def tell(self, text: str, tone: Tone = "") -> None:
        self._outcome.set_classes(tone)
        self._outcome.update(plain(text))
        self._outcome.display = bool(text)

    def attempt(self, work: Callable[[], Awaitable[object]]) -> None:
        """In the background, after earlier work. A failure is told, and the dialog stays as it is."""

        async def attempted() -> None:
            async with self._in_turn:
                self.tell("")
                try:
                    await work()
                except CopydeskError as error:
                    self.tell(error.message, "failure")

        self.run_worker(attempted)  # type: ignore[arg-type]

    def finish(self, result: T | None) -> None:
        if self.is_active:  # Textual would close whichever is on top.
            self.dismiss(result)

    def action_close(self) -> None:
        self.finish(None)


class Picker(Dialog[int]):
    """Gives the number of the chosen row."""

    def __init__(self, heading: str, rows: Sequence[tuple[str, str]], first: int = 0) -> None:
        super().__init__(heading)
        self._list = OptionList(*columns(rows))
        self._list.highlighted = first

    def body(self) -> ComposeResult:
        yield self._list

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self.finish(event.option_index)


class Confirm(Dialog[bool]):
    def __init__(self, deed: str, question: str) -> None:
        super().__init__(deed)
        self._question = question

    def body(self) -> ComposeResult:
        yield Static(plain(self._question))

    def buttons(self) -> Iterable[Button]:
        return button(tr("Cancel"), "close"), button(self._heading, "confirm", is_main=True)

    def action_confirm(self) -> None:
        self.finish(True)
