"""The main screen and its keys."""

import asyncio
import contextlib
from typing import ClassVar, TypeVar

from textual.app import App, ComposeResult
from textual.binding import Binding, BindingType
from textual.screen import Screen
from textual.widgets import OptionList

from copydesk_plugins.terminal import browser, look
from copydesk_plugins.terminal.commands import catalog, reading, suggesting
from copydesk_plugins.terminal.conversation import Conversation
from copydesk_plugins.terminal.dialogs.menu import Menu
from copydesk_plugins.terminal.history import History
from copydesk_plugins.terminal.language import tr
from copydesk_plugins.terminal.server import Server
from copydesk_plugins.terminal.watch import Watch
from copydesk_plugins.terminal.welcome import welcome
from copydesk_plugins.terminal.widgets.bars import Activity, MenuBar, StatusBar
from copydesk_plugins.terminal.widgets.composer import Composer
from copydesk_plugins.terminal.widgets.transcript import Transcript
from copydesk_plugins.terminal.work import Work

T = TypeVar("T")
LEAVING_SECONDS = 3


class Terminal(App[None]):
    TITLE = "Copydesk"
    CSS_PATH = "style.tcss"
    ENABLE_COMMAND_PALETTE = False
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+c", "interrupt", priority=True),
        Binding("ctrl+y", "command('/retry')", priority=True),
        Binding("pageup", "page(-1)", priority=True),
        Binding("pagedown", "page(1)", priority=True),
        Binding("f1", "command('/help')"),
        Binding("f2", "command('/review')"),
        Binding("f10", "menu(0)"),
    ]

    def __init__(self, server: Server) -> None:
        super().__init__()
        self.register_theme(look.THEME)
        self.theme = look.THEME.name
        self.server = server
        self.conversation = Conversation(server)
        self.history = History(server.home)
        self.menu_bar = MenuBar([menu.title for menu in catalog.menus()])
        self.transcript = Transcript()
        self.activity = Activity()
        self.composer = Composer(self.history, lambda typed: suggesting.suggest(self, typed))
        self.status_bar = StatusBar()
        self.site = Watch(self)
        self.work = Work(self)

    def compose(self) -> ComposeResult:
        yield from (self.menu_bar, self.transcript, self.composer.palette)
        yield from (self.activity, self.composer, self.status_bar)

    def on_mount(self) -> None:
        self.transcript.note(welcome(self.server))
        self.run_worker(self.site.keep_watching())

    async def on_unmount(self) -> None:
        self.workers.cancel_all()
        if not self.conversation.waiting_run_id:  # Ending the session would cancel it.
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self.conversation.end(), LEAVING_SECONDS)
        await self.server.close()

    async def dialog(self, screen: Screen[T | None]) -> T | None:
        try:
            return await asyncio.shield(self.push_screen(screen, wait_for_dismiss=True))
        except asyncio.CancelledError:
            if self.is_running and screen.is_active:
                screen.dismiss()
            raise

    def on_composer_submitted(self, event: Composer.Submitted) -> None:
        self.work.queue(lambda: reading.take(self, event.text))

    def on_composer_picked(self, event: Composer.Picked) -> None:
        self.work.queue(lambda: reading.take(self, event.command))

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        if event.option_list is self.composer.palette:
            self.composer.accept(event.option_index, runs=True)

    def on_text_area_changed(self) -> None:
        self._warn("")

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action not in ("page", "command", "menu") or len(self.screen_stack) == 1

    def action_command(self, line: str) -> None:
        self._warn("")
        self.work.queue(lambda: reading.carry_out(self, line))

    def action_menu(self, number: int) -> None:
        self.push_screen(Menu(number), lambda line: self.action_command(line) if line else None)

    def action_open_link(self, address: str) -> None:
        browser.follow(self.transcript, address)

    def action_page(self, direction: int) -> None:
        (self.transcript.scroll_page_up if direction < 0 else self.transcript.scroll_page_down)(animate=False)

    def action_interrupt(self) -> None:
        if selected := self.screen.get_selected_text() or self.composer.selected_text:
            self.copy_to_clipboard(selected)
            self.screen.clear_selection()
            self.composer.move_cursor(self.composer.cursor_location)
        elif self.activity.warning:
            self.exit()
        else:
            self.work.interrupt()
            self._warn(tr("Press Ctrl+C again to exit."))

    def _warn(self, warning: str) -> None:
        if warning != self.activity.warning:
            self.activity.warning = warning
            self.activity.refresh()

    def _fatal_error(self) -> None:
        """Textual's own report prints local variables, and one may hold a key."""
        from rich.traceback import Traceback

        self.panic(Traceback())
