"""A dialog of labelled fields. What was typed stays in it until the server has taken it."""

from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from textual.app import ComposeResult
from textual.containers import Horizontal, VerticalScroll
from textual.widgets import Button, Input, Select, Static

from copydesk import CopydeskError
from copydesk_plugins.terminal.dialogs.dialog import Dialog, button
from copydesk_plugins.terminal.language import tr
from copydesk_plugins.terminal.text import harmless, plain

Values = dict[str, str]


@dataclass(frozen=True)
class Field:
    key: str
    label: str
    value: object = None
    hint: str = ""
    is_secret: bool = False
    choices: Mapping[str, str] = field(default_factory=dict)
    """Labels by value. With any, one of them is picked."""


class Form(Dialog[bool]):
    AUTO_FOCUS = "Input, Select"

    def __init__(
        self, heading: str, fields: Sequence[Field], save: Callable[[Values], Awaitable[object]]
    ) -> None:
        super().__init__(heading)
        self._fields = fields
        self._inputs = {each.key: _input(each) for each in fields}
        self._save = save

    def body(self) -> ComposeResult:
        with VerticalScroll(classes="scrolling", can_focus=False):
            for each in self._fields:
                yield Horizontal(Static(plain(each.label)), self._inputs[each.key], classes="field")

    def buttons(self) -> Iterable[Button]:
        return button(tr("Save"), "save", is_main=True), button(tr("Cancel"), "close")

    def on_input_submitted(self) -> None:
        self.action_save()

    def action_save(self) -> None:
        self.attempt(self._submit)

    async def _submit(self) -> None:
        typed = {each.key: str(self._inputs[each.key].value) for each in self._fields}
        secrets = {each.key for each in self._fields if each.is_secret}  # A password may end in a space.
        await self._save({key: text if key in secrets else text.strip() for key, text in typed.items()})
        self.finish(True)


def number(text: str, label: str) -> int | float | None:
    """None if the field is empty."""
    try:
        return (int(text) if text.isdecimal() else _finite(float(text))) if text else None
    except ValueError:
        raise CopydeskError(tr("{name} must be a number.", name=label)) from None


def _finite(value: float) -> float:
    if not abs(value) < float("inf"):
        raise ValueError(value)
    return value


def _input(described: Field) -> Input | Select[str]:
    value = "" if described.value is None else harmless(str(described.value))
    if described.choices:
        options = [(plain(label), key) for key, label in described.choices.items()]
        chosen = value if value in described.choices else options[0][1]
        return Select(options, value=chosen, allow_blank=False, compact=True, name=described.key)
    hint = harmless(described.hint)
    return Input(value, hint, password=described.is_secret, compact=True, name=described.key)
