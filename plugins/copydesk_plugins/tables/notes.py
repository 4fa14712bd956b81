"""The `copydesk` column of an export: what a row's cells cannot tell about its page.

`{"type":"page","text":["title"],"tags":["topics"]}` gives the page's type, and the form of each field that
it has. That is how a blank cell can be an empty text, an empty list or no field at all.
"""

import functools
import json
import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, get_args

from copydesk import InvalidInput

from .dates import is_iso
from .grid import Cell, as_text
from .numbers import EXACT_DIGITS, ID_DIGITS

Form = Literal["text", "number", "boolean", "date", "tags", "json", "null"]
FORMS: tuple[Form, ...] = get_args(Form)

# Spreadsheets drop or alter these, so a text that holds one is written as JSON.
_FRAGILE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\ufffe\uffff]")
_NUMERAL = re.compile(r"[0-9]{1,30}(?:[.,][0-9]{1,30})?(?:[eE][-+]?[0-9]{1,2})?")


@dataclass(frozen=True)
class Note:
    type: str | None = None
    forms: Mapping[str, Form] = field(default_factory=dict)
    digits: Mapping[str, str] = field(default_factory=dict)
    """The texts that a spreadsheet would turn into numbers on opening a CSV file, as 007 into 7."""

    @classmethod
    def of(cls, type: str, fields: Mapping[str, Any], *, has_types: bool) -> "Note":
        digits = {name: value for name, value in fields.items() if not has_types and _is_at_risk(value)}
        return cls(type, {name: form_of(value) for name, value in fields.items()}, digits)

    def keeping(self, old: "Note", names: set[str]) -> "Note":
        """With what the old note says about these fields."""
        forms = {name: form for name, form in old.forms.items() if name in names}
        digits = {name: text for name, text in old.digits.items() if name in names}
        return Note(self.type, {**forms, **self.forms}, {**digits, **self.digits})

    def text(self) -> str:
        groups: dict[str, list[str]] = {
            form: [name for name, own in self.forms.items() if own == form] for form in FORMS
        }
        parts = {"type": self.type, **groups, "digits": self.digits}
        return _json({name: part for name, part in parts.items() if part}, (",", ":"))

    def restored(self, name: str, text: str) -> str:
        """The text as it was exported, if the cell is only what a spreadsheet makes of that."""
        original = self.digits.get(name)
        if original is None or not _NUMERAL.fullmatch(text):
            return text
        was, now = (float(each.replace(",", ".")) for each in (original, text))
        is_rounded = "E+" in text and math.isclose(was, now, rel_tol=1e-5)
        return original if is_rounded or text.replace(",", ".") == f"{was:.15g}" else text


NO_NOTE = Note()


@functools.lru_cache(maxsize=1024)
def read_note(text: str) -> Note | None:
    """None if it is damaged."""
    if not text.strip():
        return NO_NOTE
    try:
        parts = json.loads(text)
        forms = {name: form for form in FORMS for name in parts.get(form, ())}
        digits = {name: value for name, value in parts.get("digits", {}).items() if _is_at_risk(value)}
    except (ValueError, RecursionError, AttributeError, TypeError):
        return None
    is_sound = isinstance(parts.get("type"), str) and all(isinstance(name, str) for name in forms)
    return Note(parts["type"], forms, digits) if is_sound else None


def form_of(value: Any) -> Form:
    if value is None:
        return "null"
    if isinstance(value, bool):
        return "boolean"
    if isinstance(value, int | float):
        is_exact = value == 0 or (1e-9 < abs(value) < 10 ** (ID_DIGITS - 1))
        return "number" if is_exact and float(f"{value:.{EXACT_DIGITS}g}") == value else "json"
    if isinstance(value, str):
        return "date" if is_iso(value) else "json" if _FRAGILE.search(value) or value.isspace() else "text"
    is_simple = isinstance(value, list) and all(form_of(each) == "text" for each in value)
    return "tags" if is_simple and _tags(", ".join(value)) == value else "json"


def spelled(value: Any, form: Form) -> Cell:
    if form == "tags":
        return ", ".join(value)
    return _json(value) if form == "json" else "" if value is None else value


def blank_value(name: str, form: Form) -> Any:
    return [] if form == "tags" else "" if form == "text" or name == "body" else None


def read_structure(name: str, cell: Cell, form: Form) -> Any:
    if form == "tags":
        return _tags(as_text(cell))
    try:
        return json.loads(cell) if isinstance(cell, str) else cell
    except (ValueError, RecursionError) as error:
        raise InvalidInput(
            f"Its {name} was exported as JSON, and no longer is. Correct it: {error}."
        ) from None


def _tags(text: str) -> list[str]:
    return [tag for part in text.split(",") if (tag := part.strip())]


def _json(value: Any, separators: tuple[str, str] | None = None) -> str:
    text = json.dumps(value, ensure_ascii=False, separators=separators)
    return _FRAGILE.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def _is_at_risk(value: Any) -> bool:
    if not (isinstance(value, str) and _NUMERAL.fullmatch(value)):
        return False
    return len(value) >= ID_DIGITS or value != f"{float(value.replace(',', '.')):.15g}"
