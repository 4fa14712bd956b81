"""Which of its tools the agent is offered in this conversation."""

from collections.abc import Iterable
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import Button, SelectionList, Static
from textual.widgets.selection_list import Selection

from copydesk_plugins.terminal.conversation import Conversation
from copydesk_plugins.terminal.dialogs.dialog import Dialog, button, columns
from copydesk_plugins.terminal.language import tr
from copydesk_plugins.terminal.server import Json
from copydesk_plugins.terminal.text import muted


class Checklist(SelectionList[str]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "screen.save"),
        Binding("a,A", "screen.tick_all"),
    ]


class Tools(Dialog[set[str]]):
    """Gives the ids of those that are not ticked."""

    def __init__(self, conversation: Conversation) -> None:
        super().__init__(tr("Tools of {agent}", agent=conversation.agent))
        tools = sorted(conversation.tools, key=lambda tool: (_is_core(tool), tool["scopeId"]))
        self._core = {tool["id"] for tool in tools if _is_core(tool)}
        self._optional = {tool["id"] for tool in tools} - self._core
        locked = f"{tr('core, always on')} · "
        rows = columns([(tool["id"], locked * _is_core(tool) + tool["description"]) for tool in tools])
        self._list = Checklist(
            *(
                Selection(row, tool["id"], tool["id"] not in conversation.unticked)
                for row, tool in zip(rows, tools, strict=True)
            )
        )

    def body(self) -> ComposeResult:
        yield self._list
        hint = tr("Space ticks one, A ticks all or none, and Enter saves.")
        yield Static(muted(hint), classes="below")

    def buttons(self) -> Iterable[Button]:
        return button(tr("Save"), "save", is_main=True), button(tr("Cancel"), "close")

    def on_selection_list_selection_toggled(self, event: SelectionList.SelectionToggled[str]) -> None:
        if event.selection.value in self._core:  # The keys could not scroll to a disabled one.
            self._list.select(event.selection)

    def action_tick_all(self) -> None:
        tick = self._list.deselect if self._optional <= set(self._list.selected) else self._list.select
        for tool in self._optional:
            tick(tool)

    def action_save(self) -> None:
        self.finish(self._optional - set(self._list.selected))


def _is_core(tool: Json) -> bool:
    return bool(tool["availability"] == "core")
