"""What a column holds, told from its cells, and how its values are spelled."""

import contextlib
import json
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, TypeVar

from copydesk import InvalidInput

from .dates import DAY_FIRST, MONTH_FIRST, Date, is_iso, read_date, spell_date
from .grid import Cell, as_text
from .guarding import unguarded
from .headers import KEY_NAMES
from .numbers import ID_DIGITS, Number, is_code, read_number, spell_number
from .settings import Settings

T = TypeVar("T")
Kind = Literal["text", "number", "boolean", "date"]

# Excel writes the words of its own language to a CSV file.
_BOOLEANS = [("true", "false"), ("True", "False"), ("TRUE", "FALSE"), ("WAHR", "FALSCH"), ("VRAI", "FAUX")]
_BOOLEANS += [("VERDADERO", "FALSO"), ("VERO", "FALSO"), ("WAAR", "ONWAAR")]
_TRUTH = {word: word == pair[0] for pair in _BOOLEANS for word in pair}
_TEXT_NAMES = re.compile(
    rf"(?:.*[-_])?(?:{'|'.join(KEY_NAMES)}|title|name|description|body|barcode|mpn|zip|postcode|phone|version)"
    r"(?:@.*)?"
)


@dataclass
class Column:
    name: str
    kind: Kind | None = None
    """None while it is empty. A cell that is not of this kind is text."""
    is_always_text: bool = False
    mark: str = "."
    order: str = DAY_FIRST
    model: str = ""
    """A cell whose spelling new ones follow."""
    proofs: set[str] = field(default_factory=set)
    """The decimal marks and date orders that its cells show beyond doubt."""
    doubts: dict[str, tuple[int, str]] = field(default_factory=dict)
    """For each kind, the first cell that can be read in two ways, and its row."""

    def read(self, cell: Cell, kind: Kind | None = None) -> Any:
        """A filled cell's value."""
        kind = kind or self.kind or _kind_of(cell)
        if not isinstance(cell, str):
            return cell if kind == _kind_of(cell) else as_text(cell)
        text = cell.strip()
        if kind == "number" and (number := read_number(text)):
            return number.value(self.mark)
        if kind == "date" and (date := read_date(text)):
            return date.value(self.order)
        if kind == "boolean" and text in _TRUTH:
            return _TRUTH[text]
        if text[0] in "[{" and not self.is_always_text:
            with contextlib.suppress(ValueError, RecursionError):
                return json.loads(text)
        return clean(text)

    def spell(self, value: Cell, old: Cell, *, has_types: bool) -> Cell:
        """A number, boolean or date as this column writes it."""
        if has_types or (isinstance(value, str) and not is_iso(value)):
            return value
        models = [as_text(old).strip(), self.model]
        if isinstance(value, bool):
            pairs = (pair for model in models for pair in _BOOLEANS if model in pair)
            return next(pairs, _BOOLEANS[2])[not value]
        if isinstance(value, str):
            return spell_date(value, self.order, _first(map(read_date, models)))
        text = spell_number(value, self.mark, _first(map(read_number, models)))
        is_doubtful = (number := read_number(text)) and number.is_ambiguous and self.mark not in self.proofs
        return re.sub(r"(?<=\d)(?=\D*\Z)", "0", text) if is_doubtful else text


def clean(text: str) -> str:
    return unicodedata.normalize("NFC", unguarded(text.strip()))


def survey(name: str, cells: Iterable[tuple[int, Cell]], *, is_text: bool) -> Column:
    """Given the column's cells, each with its row. Most of them decide, so one `n/a` changes no other."""
    if is_text or _TEXT_NAMES.fullmatch(name):
        return Column(name, "text", is_always_text=True)
    column, votes, units, has_codes = Column(name), Counter[Kind](), set(), False
    models: dict[Kind, str] = {}
    kinds: dict[str, Kind] = {}
    for row, cell in cells:
        text = as_text(cell).strip()
        if not isinstance(cell, str):
            votes[_kind_of(cell)] += 1
            has_codes |= text.isdigit() and len(text) >= ID_DIGITS
        elif text in kinds:
            votes[kinds[text]] += 1
        elif text:
            kind = kinds[text] = _kind_of(text)
            votes[kind] += 1
            models.setdefault(kind, text)
            has_codes |= kind == "text" and is_code(text)
            if (
                found := read_number(text)
                if kind == "number"
                else read_date(text)
                if kind == "date"
                else None
            ):
                _note(column, found, kind, row, text)
                units.add(found.unit if isinstance(found, Number) else "")
    if votes:
        kind = max(votes, key=lambda each: (votes[each], each != "text"))
        is_mixed = kind == "number" and (has_codes or len(units - {""}) > 1)
        column.kind = "text" if is_mixed else kind
        column.model = models.get(column.kind, "")
    return column


def _note(column: Column, found: Number | Date, kind: Kind, row: int, text: str) -> None:
    if found.is_ambiguous:
        column.doubts.setdefault(kind, (row, text))
    elif proof := found.mark if isinstance(found, Number) else found.order:
        column.proofs.add(proof)


def settle(columns: Sequence[Column], settings: Settings, delimiter: str | None, *, is_export: bool) -> None:
    """Give each its decimal mark and date order: by a setting, by its own cells, or by the other columns'."""
    everywhere = {proof for column in columns if column.kind != "text" for proof in column.proofs}
    given_mark = {"point": ".", "comma": ",", None: None}[settings.decimal]
    for column in columns:
        mark = given_mark or _proven({".", ","}, column.proofs, everywhere)
        order = settings.dates or _proven({DAY_FIRST, MONTH_FIRST}, column.proofs, everywhere)
        row, text = column.doubts.get(column.kind or "", (0, ""))
        if column.kind == "number" and text and not mark:
            # Where commas part the cells, 1.234 is what a program writes for a little over one.
            is_plain = "," not in text and "," not in column.proofs and (delimiter == "," or is_export)
            if not is_plain and (number := read_number(text)):
                cure = f"decimal=point for {number.value('.')}, or decimal=comma for {number.value(',')}"
                raise _ambiguous(column, row, text, cure)
        if column.kind == "date" and not order and (date := read_date(text)):
            cure = ", or ".join(f"dates={each} for {value}" for each, value in date.readings.items())
            raise _ambiguous(column, row, text, cure)
        column.mark, column.order = mark or ".", order or DAY_FIRST
        if given_mark or (column.mark == "." and (delimiter == "," or is_export)):
            column.proofs.add(column.mark)


def _proven(choices: set[str], own: set[str], everywhere: set[str]) -> str | None:
    found = (own & choices) or (everywhere & choices)
    return next(iter(found)) if len(found) == 1 else None


def _ambiguous(column: Column, row: int, text: str, cure: str) -> InvalidInput:
    return InvalidInput(
        f"Row {row + 1:,} has {text!r} as its {column.name}, which can be read in two ways, and the other"
        f" cells do not settle it. Set {cure}, or text={column.name} to keep it as it is."
    )


def _kind_of(cell: Cell) -> Kind:
    if not isinstance(cell, str):
        return "boolean" if isinstance(cell, bool) else "number"
    text = cell.strip()
    return (
        "boolean"
        if text in _TRUTH
        else "number"
        if read_number(text)
        else "date"
        if read_date(text)
        else "text"
    )


def _first(found: Iterable[T | None]) -> T | None:
    return next(filter(None, found), None)
