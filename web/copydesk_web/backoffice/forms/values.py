"""The JSON that a group of controls stands for."""

from collections.abc import Iterable, Mapping
from typing import Any

from copydesk.values import ABSENT, same
from copydesk_web.backoffice.forms.controls import Control
from copydesk_web.backoffice.forms.shapes import Shape


def loose_value(group: Control, initial: Any, named: dict[str, str], fields: Mapping[str, Shape]) -> Any:
    """What it began with unless something was changed, and then no defaults that it did not have."""
    held = initial if isinstance(initial, dict) else {}
    changed = {
        each.key
        for each in group.children
        if not same(each.value, held.get(each.key, fields[each.key].default))
    }
    is_typed_alike = not held or held.get("$type") == named.get("$type")
    if not changed and is_typed_alike and (held or (initial is None and not group.nullable)):
        return initial
    return named | values_of(each for each in group.children if each.key in changed or each.key in held)


def values_of(controls: Iterable[Control]) -> dict[str, Any]:
    return {control.key: control.value for control in controls if control.value is not ABSENT}
