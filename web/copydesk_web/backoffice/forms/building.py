"""Making controls from a shape, the values that it began with, and what the browser has sent."""

import dataclasses
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from werkzeug.datastructures import MultiDict

from copydesk import schemas
from copydesk.definitions.secrets import MASK
from copydesk.errors import InvalidInput
from copydesk.values import ABSENT
from copydesk.vault import is_reference
from copydesk_web.backoffice.forms import texts
from copydesk_web.backoffice.forms.controls import Control, Hint, Option, label_of
from copydesk_web.backoffice.forms.options import options_of, spelled_as, with_unknown
from copydesk_web.backoffice.forms.shapes import Shape, fields_of
from copydesk_web.backoffice.forms.values import loose_value, values_of

MAX_ROWS = 1000


@dataclass(frozen=True)
class Place:
    name: str = ""
    sent_as: str = ""
    """It differs from the name once a row above has been moved or removed."""
    is_loose: bool = False
    """Whether it is within an object that is stored as it was given, without its defaults."""

    def child(self, key: str, sent_key: str | None = None) -> "Place":
        name, sent_as = f"{self.name}.{key}", f"{self.sent_as}.{sent_key or key}"
        return Place(name.lstrip("."), sent_as.lstrip("."), self.is_loose)


class Builder:
    """A control that was not drawn, or was not changed, keeps the value that it began with, exactly."""

    def __init__(self, sent: "MultiDict[str, str]", hints: Mapping[str, Hint], *, is_new: bool) -> None:
        self._sent = sent
        self._hints = hints
        self._is_new = is_new
        # A browser sends nothing of an empty list or a box without a tick.
        self._drawn = set(sent.getlist("_drawn"))

    def members(self, fields: Mapping[str, Shape], place: Place, initial: Any) -> list[Control]:
        held, built = initial if isinstance(initial, dict) else {}, dict[str, Control]()
        hints = {key: self._hint(place.child(key)) for key in fields}
        began = {key: shape.default for key, shape in fields.items() if shape.default is not ABSENT} | held
        for key in sorted(fields, key=lambda key: bool(hints[key].shape or hints[key].when)):
            shape, hint, at, beside = fields[key], hints[key], place.child(key), values_of(built.values())
            value = held.get(key, shape.default)
            if hint.when and not hint.when(beside):
                hint, value = Hint(widget="omitted"), shape.default
            elif hint.shape and (chosen := hint.shape(beside)):
                value = value if hint.shape(beside | began) is chosen else {}
                shape = dataclasses.replace(shape, choices=(chosen,), nullable=False)
                at = dataclasses.replace(at, is_loose=True)
            built[key] = self._control(key, shape, at, value, hint)
        return [built[key] for key in fields]

    def _hint(self, place: Place) -> Hint:
        return self._hints.get(re.sub(r"\.\d+\b", ".*", place.name), Hint())

    def _control(
        self, key: str, shape: Shape, place: Place, initial: Any, hint: Hint | None = None
    ) -> Control:
        hint = hint or self._hint(place)
        is_shown = hint.widget not in ("omitted", "hidden")
        options = options_of(shape) if hint.options is None and is_shown else hint.options
        control = Control(
            name=place.name,
            key=key,
            widget=hint.widget or shape.widget(has_options=options is not None),
            label=label_of(key) if hint.label is None else hint.label,
            help=shape.description if hint.help is None else hint.help,
            hint=hint,
            required=shape.default is ABSENT and not shape.nullable,
            nullable=shape.nullable,
            readonly=hint.readonly or (schemas.Fixed in shape.notes and not self._is_new),
            value=initial,
            options=options or (),
        )
        match control.widget:
            case "omitted":
                pass
            case "group":
                self._fill_group(control, shape, place)
            case "rows":
                self._fill_rows(control, shape, place)
            case "checks":
                self._fill_checks(control, place)
            case "checkbox":
                control.value = self._is_ticked(control, place, otherwise=initial is True)
            case _:
                self._fill_text(control, shape, place)
        return control

    def _was_drawn(self, control: Control, place: Place) -> bool:
        return place.sent_as in self._drawn and not control.readonly

    def _is_ticked(self, control: Control, place: Place, *, otherwise: bool) -> bool:
        return place.sent_as in self._sent if self._was_drawn(control, place) else otherwise

    def _fill_text(self, control: Control, shape: Shape, place: Place) -> None:
        control.text = texts.text_of(control.value, control.widget)
        if control.widget == "text" and "\n" in control.text:
            control.widget = "textarea"
        elif control.widget == "password" and is_reference(control.value):
            control.widget = "text"
        typed = texts.plain_lines(self._sent.get(place.sent_as, control.text))
        if typed != control.text and not control.readonly:
            replaces_secret, control.text = control.text == MASK, typed
            try:
                text = texts.without_mask(typed) if replaces_secret else typed
                control.value = texts.value_of(text, control.widget, shape)
            except InvalidInput as error:
                control.errors.append(error.message)
        if control.widget in ("select", "radios"):
            control.options = with_unknown(spelled_as(control.options, control.text), [control.text])

    def _fill_checks(self, control: Control, place: Place) -> None:
        held = [str(each) for each in control.value] if isinstance(control.value, list) else []
        if self._was_drawn(control, place):
            ticked = dict.fromkeys(self._sent.getlist(place.sent_as))
            if ticked.keys() != set(held):  # The order may matter, so those that stay keep theirs.
                chosen = list(dict.fromkeys(each for each in held if each in ticked) | ticked)
                control.value, held = chosen or (None if control.nullable else []), [*held, *chosen]
        control.options = with_unknown(control.options, dict.fromkeys(held))

    def _fill_group(self, control: Control, shape: Shape, place: Place) -> None:
        initial, chosen, tag = control.value, shape.type, []
        if len(shape.choices) > 1:
            tag = [self._tag(shape, place.child("$type"), initial)]
            chosen = next((each for each in shape.choices if tag[0].value == each.TYPE), chosen)
        members = self.members(fields_of(chosen), place, initial)
        named = {"$type": chosen.TYPE} if hasattr(chosen, "TYPE") else {}
        control.children, control.value = [*tag, *members], named | values_of(members)
        if place.is_loose and not tag:
            control.value = loose_value(control, initial, named, fields_of(chosen))
        if control.nullable and not self._is_ticked(control, place, otherwise=isinstance(initial, dict)):
            control.value = None
            for unused in control.walk():
                unused.errors.clear()

    def _tag(self, shape: Shape, place: Place, initial: Any) -> Control:
        options = [Option(each.TYPE, label_of(each.TYPE)) for each in shape.choices]
        held = initial.get("$type") if isinstance(initial, dict) else None
        hint = Hint(label="Type", options=options, reshapes=True)
        return self._control("$type", Shape((str,)), place, held or options[0].value, hint)

    def _fill_rows(self, control: Control, shape: Shape, place: Place) -> None:
        is_map, initial = len(shape.parts) == 2, control.value
        held = (
            list(initial.items())
            if isinstance(initial, dict)
            else initial
            if isinstance(initial, list)
            else []
        )
        for number, (sent_key, origin) in enumerate(self._rows(control, place, len(held))):
            at, was = place.child(str(number), sent_key), held[int(origin)] if origin else ABSENT
            if is_map:
                row = self._entry(control, shape, at, was if isinstance(was, tuple) else (ABSENT, ABSENT))
            else:
                row = self._control(str(number), shape.parts[0], at, was)
            row.origin, row.label = origin, f"{self._hint(at).label or 'Item'} {number + 1}"
            for inner in list(row.walk())[1:]:
                inner.rows_around.insert(0, row.label)
            control.children.append(row)
        value = values_of(control.children) if is_map else [row.value for row in control.children]
        control.value = value if value or initial is not None else None

    def _rows(self, control: Control, place: Place, held: int) -> list[tuple[str, str]]:
        """For each row, the number under which it was sent, and the one that it had at the start."""
        known = list(map(str, range(held)))
        origins = self._sent.getlist(place.sent_as) if self._was_drawn(control, place) else known
        if len(origins) > max(held, MAX_ROWS):
            raise InvalidInput(f"{control.label} may have {MAX_ROWS:,} rows.")
        rows = [(str(number), origin if origin in known else "") for number, origin in enumerate(origins)]
        action, _, target = self._sent.get("_reshape", "").partition(":")
        if (action, target) == ("add", place.sent_as):
            rows.append(("new", ""))
        for number, row in enumerate(rows):
            if target == f"{place.sent_as}.{row[0]}":
                others, above = [*rows[:number], *rows[number + 1 :]], max(number - 1, 0)
                return others if action == "remove" else [*others[:above], row, *others[above:]]
        return rows

    def _entry(self, rows: Control, shape: Shape, place: Place, initial: tuple[Any, Any]) -> Control:
        hint = self._hint(place.child("key"))
        hint = dataclasses.replace(
            hint, options=hint.options or (rows.options if options_of(shape) is not None else None)
        )
        key = self._control("key", shape.parts[0], place.child("key"), initial[0], hint)
        value = self._control("value", shape.parts[1], place.child("value"), initial[1])
        if not key.text.strip():
            key.errors.append("Fill this in, or remove the row.")
        elif any(other.key == key.text.strip() for other in rows.children):
            key.errors.append("A row above has this already.")
        held = value.value if value.value is not ABSENT else ""
        return Control(
            name=place.name, key=key.text.strip(), widget="group", label="", value=held, children=[key, value]
        )
