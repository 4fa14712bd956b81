"""Faults of a line's new text that are faults only in some tasks. Each is empty if there is none."""

import re

from copydesk_plugins.rewrite.scripts import FULL_STOPS, columns, likeness

_ASIDE = re.compile(
    r"\bNo (?:changes?|edits?|corrections?|translation)(?: \w++)? (?:needed|required|necessary|made)\b"
    r"|\((?:Note:|unchanged\)|no changes?\))|\bI hope (?:that )?this helps|\bLet me know if you\b"
    r"|^Please provide the text",
    re.IGNORECASE,
)


def aside(old: str, new: str) -> str:
    """In a translation into English, these may be the page's own words."""
    return "had a remark of the model's own" if _ASIDE.search(new) and not _ASIDE.search(old) else ""


def replacement(old: str, new: str) -> str:
    """Such as an answer to a heading that asks something, or an edit that translates."""
    return "replaced the text with another" if columns(old) > 24 and likeness(old, new) < 0.15 else ""


def summary(old: str, new: str) -> str:
    """A language may be shorter or join sentences, but none is half as long with half as many."""
    before, after = (sum(map(text.count, FULL_STOPS)) for text in (old, new))
    return "left out sentences" if 0 < 2 * after < before and 2 * columns(new) < columns(old) else ""
