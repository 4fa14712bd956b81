"""Small helpers for messages."""

import difflib
from collections.abc import Collection, Iterable


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}" if number == 1 else f"{number:,} {noun}s"


def suggestion(wanted: str, known: Iterable[str]) -> str:
    """A sentence that names the nearest known name, or else the first few."""
    names = sorted(known)
    if nearest := difflib.get_close_matches(wanted, names, n=1):
        return f"Did you mean {nearest[0]!r}?"
    return f"Choose from: {some_of(names)}." if names else "There are none yet."


def some_of(names: Collection[str], most: int = 10) -> str:
    return ", ".join(sorted(names)[:most]) + f" and {len(names) - most:,} more" * (len(names) > most)
