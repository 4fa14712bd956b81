"""One tab of the set-up dialog: a remark, a list, and what can be done to it."""

from collections.abc import Awaitable, Callable, Sequence
from typing import TYPE_CHECKING

from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.widgets import Button, OptionList, Static, TabPane

from copydesk_plugins.terminal.dialogs.dialog import Confirm, Dialog, button, columns
from copydesk_plugins.terminal.language import tr
from copydesk_plugins.terminal.server import Json
from copydesk_plugins.terminal.text import muted, plain

if TYPE_CHECKING:
    from copydesk_plugins.terminal.app import Terminal

Deed = Callable[[], Awaitable[None]]


class Subject(TabPane):
    app: "Terminal"

    def __init__(self, dialog: Dialog[None], title: str, name: str) -> None:
        super().__init__(plain(title), id=name)
        self.dialog = dialog
        self.entries: list[Json] = []
        self._remark, self._list = Static(), OptionList(id="rows", classes="below")

    def deeds(self) -> Sequence[tuple[str, Deed]]:
        """The buttons' labels, and the methods that they call."""
        raise NotImplementedError

    async def load(self) -> None:
        raise NotImplementedError

    @property
    def chosen(self) -> Json | None:
        return None if self._list.highlighted is None else self.entries[self._list.highlighted]

    def compose(self) -> ComposeResult:
        yield from (self._remark, self._list)
        with Horizontal(classes="buttons"):
            for label, deed in self.deeds():
                made = button(label, deed.__name__)
                made.action = None  # This tab takes the press, since the others have such buttons too.
                yield made

    def show(self, remark: str, entries: list[Json], rows: Sequence[tuple[str, str]]) -> None:
        highlighted, self.entries = self._list.highlighted or 0, entries
        self._remark.update(muted(remark))
        self._list.set_options(columns(rows)).highlighted = highlighted if entries else None

    async def may_remove(self, name: str) -> bool:
        return bool(await self.app.dialog(Confirm(tr("Remove"), tr("Remove {name}?", name=name))))

    def on_button_pressed(self, event: Button.Pressed) -> None:
        async def do() -> None:
            try:
                await getattr(self, str(event.button.id))()
            finally:
                await self.load()

        self.dialog.attempt(do)
