"""Finding the header, and the field that each of its cells names."""

import contextlib
import functools
import itertools
import json
import re
import unicodedata
from collections.abc import Sequence

from .dates import read_date
from .grid import SAMPLE_ROWS, Cell, Row, as_text, filled, letters
from .numbers import read_number

# No field's name holds a NUL, so these cannot be mistaken for one.
PATH, NOTE = "\0path", "\0copydesk"
KEY_NAMES = (
    *("id", "sku", "product_id", "item_id", "variant_sku", "code", "product_code", "item_code"),
    *("item_number", "item_no", "article_number", "article_no", "part_number", "part_no", "artikelnummer"),
    *("slug", "handle", "key", "uuid", "ref", "reference", "gtin", "ean", "upc", "isbn"),
)
_STAND_INS = {
    "title": ("name", "product_name", "product_title", "item_name"),
    "description": ("product_description", "short_description"),
    "body": ("body_html", "long_description"),
}
_USUAL_NAMES = {*KEY_NAMES, *_STAND_INS, *_STAND_INS["title"], "path", "price"}
_CONTINUED = re.compile(r"(.+) \(continued ([1-9][0-9]{0,3})\)", re.DOTALL)
_FIELD_LIKE = re.compile(r"[a-z][\w.:@-]*")
_LANGUAGE = re.compile(r"@([a-z]{2,3})[-_]([a-z]{2})\Z")


def guess_header(rows: Sequence[Row], key: str | None = None) -> int | None:
    """Titles and notes are narrower than the table, or stand apart from it."""
    sample = {index: cells for index, row in enumerate(rows[:SAMPLE_ROWS]) if (cells := filled(row))}
    names = {index: {plain_name(as_text(cell)) for cell in cells} for index, cells in sample.items()}
    widest = max(map(len, sample.values()), default=0)
    wide = [index for index in sample if len(names[index]) * 2 > min(widest, 12)]
    usual = _USUAL_NAMES | {plain_name(key)} if key else _USUAL_NAMES
    if exported := [index for index in sample if {"path", "copydesk"} <= names[index]]:
        return exported[0]
    if not wide:
        return next((index for index in sample if names[index] & usual), None)
    worded = [index for index in wide if not any(map(_is_a_value, sample[index]))]
    named = [i for i in sample if names[i] & usual and len(names[i]) >= len(names[wide[0]])]
    if named := [index for index in named if index == wide[0] or index in worded]:
        return max(named, key=lambda index: (len(names[index] & usual), -index))
    for index in worded:
        above = max((len(names[other]) for other in sample if other < index), default=0)
        if above and index - 1 not in sample and index + 1 in sample and len(names[index]) > above:
            return index
    return wide[0] if wide[0] in worded else None


def _is_a_value(cell: Cell) -> bool:
    text = as_text(cell).strip()
    is_year = re.fullmatch(r"(19|20)\d\d", text)
    return not is_year and bool(read_number(text) or read_date(text))


@functools.lru_cache(maxsize=4096)
def plain_name(header: str) -> str:
    """`Unit Price (€)` is `unit_price`. What looks like a field's name, as `heroImage` does, stays."""
    text = unicodedata.normalize("NFKC", header[:400]).strip()
    if _FIELD_LIKE.fullmatch(text):
        return text[:190]
    kept = (c if unicodedata.category(c)[0] in "LMN" or c in "-.:@" else " " for c in text.lower())
    name = "_".join(word for part in "".join(kept).split() if (word := part.strip("-.:"))).lstrip("@")
    return _LANGUAGE.sub(lambda tag: f"@{tag[1]}-{tag[2].upper()}", name)[:190]


def field_names(headers: Sequence[str]) -> list[str]:
    """One for each column, and no two alike. A header between backticks is taken to the letter."""
    found = [_name(header.strip()) for header in headers]
    present, renamed = {name for name, _ in found}, {}
    for field, stand_ins in _STAND_INS.items():
        stand_in = next((name for name in stand_ins if (name, False) in found), None)
        if stand_in and not present & {field, NOTE}:
            renamed[stand_in] = field
    names: dict[str, None] = {}
    for column, (name, is_exact) in enumerate(found):
        field, mark, part = name.partition("\0")
        name = name if is_exact else renamed.get(field, field) + mark + part
        name = name or f"column_{letters(column).lower()}"
        stem = name.lstrip("\0").replace("\0", "_")
        numbered = (f"{stem}_{number}" for number in itertools.count(2))
        names[next(each for each in itertools.chain([name], numbered) if each not in names)] = None
    return list(names)


def _name(header: str) -> tuple[str, bool]:
    if continued := _CONTINUED.fullmatch(header):
        name, is_exact = _whole_name(continued[1])
        return continuation(name.lstrip("\0"), int(continued[2])), is_exact
    return _whole_name(header)


def _whole_name(header: str) -> tuple[str, bool]:
    if len(header) > 2 and header[0] == header[-1] == "`":
        with contextlib.suppress(ValueError):
            return json.loads(f'"{header[1:-1]}"').replace("\0", ""), True
    name = plain_name(header)
    return f"\0{name}" if f"\0{name}" in (PATH, NOTE) else name, False


def continuation(field: str, number: int) -> str:
    """Names the column for a further part of a text that is too long for one cell."""
    return f"{field}\0{number}"


def is_field(name: str) -> bool:
    return "\0" not in name


def header_for(name: str, headers: Sequence[str]) -> str:
    """What to put after `headers` so that it reads as `name`, and they read as before."""
    if name in (PATH, NOTE):
        return name[1:]
    field, _, part = name.partition("\0")
    suffix = f" (continued {part})" if part else ""
    if field_names([*headers, field + suffix]) == [*field_names(headers), name] and field[0].isalpha():
        return field + suffix
    return f"`{json.dumps(field, ensure_ascii=False)[1:-1]}`{suffix}"
