"""Counts and lists, as the tools tell them."""

from collections.abc import Sequence


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"


def listed(things: Sequence[object], most: int = 8) -> str:
    more = f" and {len(things) - most:,} more" if len(things) > most else ""
    return ", ".join(map(str, things[:most])) + more
