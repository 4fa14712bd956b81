"""Keeping text from being taken for a formula. An apostrophe goes before it, and comes off on reading."""

import re

_FORMULA = r"[\t\r]|\s*+[-=+@－＝＋＠]"
LIKE_A_FORMULA = re.compile(_FORMULA)
_GUARDED = re.compile(rf"'++(?:{_FORMULA}|[0-9.,]++\Z)")


def guarded(text: str, *, has_types: bool) -> str:
    """A sheet marks a cell as text by itself. There, only what looks guarded needs a guard."""
    needs_it = _GUARDED.match(text) or (not has_types and LIKE_A_FORMULA.match(text))
    return f"'{text}" if needs_it else text


def unguarded(text: str) -> str:
    return text[1:] if text[:1] == "'" and _GUARDED.match(text) else text
