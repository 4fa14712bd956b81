"""Reading the values of properties, in the ways that a model spells them."""

import math
import re
from collections.abc import Mapping
from typing import Any, TypeVar

from copydesk import InvalidInput

from ..operations import coerced, folded, from_json, shown

T = TypeVar("T")

EMU_PER_CM = 360_000
MAX_CM = 150
MAX_CHARACTERS = 32_000

_EMU_PER_UNIT = {"": EMU_PER_CM, "cm": EMU_PER_CM, "mm": 36_000, "in": 914_400, "pt": 12_700, "px": 9_525}
_LENGTH = re.compile(r"\s*(-?\d*\.?\d+)\s*(cm|mm|in|pt|px|%|)\s*")
_HEX = re.compile(r"#?([0-9A-F]{3}|[0-9A-F]{6})")
_COLOURS = {
    "BLACK": "000000",
    "WHITE": "FFFFFF",
    "GRAY": "808080",
    "GREY": "808080",
    "RED": "C00000",
    "ORANGE": "ED7D31",
    "YELLOW": "FFD966",
    "GREEN": "2E7D32",
    "BLUE": "1F5FBF",
    "PURPLE": "7030A0",
}


def as_text(value: Any) -> str:
    text: str = "" if value is None else coerced(value, str, "It")
    if len(text) > MAX_CHARACTERS:
        raise InvalidInput(f"A text may have {MAX_CHARACTERS:,} characters. Split it.")
    return text


def as_flag(value: Any) -> bool:
    return bool(coerced(value, bool, "It"))


def as_number(value: Any, least: float = -1e300, most: float = 1e300) -> float:
    try:
        number = math.nan if isinstance(value, bool) else float(value)
    except (TypeError, ValueError, OverflowError):
        number = math.nan
    if not least <= number <= most:
        limits = f" from {least:g} to {most:g}" if most < 1e300 else ""
        raise InvalidInput(f"It must be a number{limits}, not {shown(value)}.")
    return number


def as_points(value: Any) -> float:
    return as_number(value.removesuffix("pt") if isinstance(value, str) else value, 1, 400)


def as_length(value: Any, whole: int) -> int:
    """In EMU, Office's unit. A percentage is of `whole`."""
    if found := _LENGTH.fullmatch(str(value).lower()):
        length = float(found[1]) * (whole / 100 if found[2] == "%" else _EMU_PER_UNIT[found[2]])
        if abs(length) <= MAX_CM * EMU_PER_CM:
            return round(length)
    raise InvalidInput(f'A length is up to {MAX_CM} cm, as in 4.5, "2in" or "50%", not {shown(value)}.')


def in_cm(length: float) -> float:
    return round(length / EMU_PER_CM, 2)


def as_rgb(value: Any, others: str = "") -> str:
    name = str(value).strip().upper()
    if found := _HEX.fullmatch(_COLOURS.get(name, name)):
        return found[1] if len(found[1]) == 6 else "".join(digit * 2 for digit in found[1])
    raise InvalidInput(f'A colour is like "#1F5FBF" or "red"{others}, not {shown(value)}.')


def as_choice(value: Any, choices: Mapping[str, T]) -> T:
    for name, choice in choices.items():
        if folded(name) == folded(str(value)):
            return choice
    raise InvalidInput(f"{shown(value)} is not one of: {', '.join(choices)}.")


def as_list(value: Any, most: int) -> list[Any]:
    value = from_json(value, list)
    if not isinstance(value, list) or not 0 < len(value) <= most:
        raise InvalidInput(f"It must be a list of 1 to {most:,} items, not {shown(value)}.")
    return value


def as_rows(value: Any, most_rows: int, most_columns: int) -> list[list[Any]]:
    """All as long as the longest."""
    value = as_list(value, most_rows)
    if not all(isinstance(row, list) for row in value):
        raise InvalidInput('It must be a list of rows, as in [["Name", "Price"], ["Tea", 3]].')
    width = len(as_list(max(value, key=len), most_columns))
    return [[*row, *[None] * (width - len(row))] for row in value]


def as_link(value: Any) -> str | None:
    address = as_text(value).strip()
    if address and not address.lower().startswith(("https://", "http://", "mailto:")):
        raise InvalidInput("A link starts with https://, http:// or mailto:.")
    return address or None
