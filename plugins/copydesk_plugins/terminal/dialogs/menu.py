"""A menu that drops from the bar."""

from typing import TYPE_CHECKING, ClassVar

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.screen import ModalScreen
from textual.widgets import OptionList

from copydesk_plugins.terminal.commands import catalog
from copydesk_plugins.terminal.dialogs.dialog import columns

if TYPE_CHECKING:
    from copydesk_plugins.terminal.app import Terminal


class Menu(ModalScreen[str | None]):
    """Gives the chosen command."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape,f10", "close"),
        Binding("left", "beside(-1)", priority=True),
        Binding("right", "beside(1)", priority=True),
    ]
    app: "Terminal"

    def __init__(self, number: int) -> None:
        super().__init__()
        self._number = number
        self._menus = catalog.menus()
        self._list = OptionList()

    def compose(self) -> ComposeResult:
        yield self._list

    def on_mount(self) -> None:
        self._open(self._number)

    def action_beside(self, step: int) -> None:
        self._open((self._number + step) % len(self._menus))

    def on_click(self, event: events.Click) -> None:
        titles = enumerate(self.app.menu_bar.titles)
        clicked = next(
            (number for number, title in titles if title.region.contains(*event.screen_offset)), None
        )
        if clicked not in (None, self._number):
            self._open(clicked)
        elif not self._list.region.contains(*event.screen_offset):
            self.action_close()

    def action_close(self, command: str | None = None) -> None:
        if self.is_active:  # A double click chooses twice.
            self.dismiss(command)

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self.action_close(f"/{self._menus[self._number].commands[event.option_index].name}")

    def _open(self, number: int) -> None:
        self._number, commands = number, self._menus[number].commands
        rows = columns([(each.summary, f"/{each.name}") for each in commands])
        self._list.set_options(rows).highlighted = 0
        self._list.styles.width = width = max(row.cell_length for row in rows) + 4
        left = min(self.app.menu_bar.titles[number].region.x, self.app.size.width - width)
        self._list.styles.offset = (max(0, left), 1)
