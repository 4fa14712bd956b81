"""A change's diff as a page shows it: as source or rendered, and never larger than the page can bear."""

from dataclasses import dataclass
from typing import Any

from markupsafe import Markup

from copydesk.changesets.changes import Change, ChangeKind
from copydesk.changesets.concerns import Rewording
from copydesk.content.languages import split_variant
from copydesk.merging.diff import Hunk, as_text
from copydesk.merging.excerpt import excerpt
from copydesk.merging.html_diff import html_diff
from copydesk.values import ABSENT
from copydesk_web.backoffice.rendering import page_html

MAX_RENDERED = 100_000
LEVELS = ((1, 8_000), (8, 60_000), (1_000_000, 12_000_000))
"""The lines of context, and the most characters, at each press of "Show more"."""
SCREENFUL = 60_000
_RENDERING_COST = 3


@dataclass(frozen=True, kw_only=True)
class Diff:
    hunks: list[Hunk]
    html: Markup | None = None
    is_numbered: bool = False
    is_cut: bool = False
    whole: str = ""
    """`added` or `removed`, if all of a text of several lines is."""
    next_level: int | None
    note: str = ""


class Differ:
    """Makes the diffs of one page, until they have cost a screenful. The rest are fetched one by one."""

    def __init__(self, *, rendered: bool, level: int = 0, room: float = SCREENFUL) -> None:
        self._rendered = rendered
        self._level = min(max(level, 0), len(LEVELS) - 1)
        self._context, self._limit = LEVELS[self._level]
        self._room = room

    def of(self, change: Change) -> Diff | None:
        if change.kind is ChangeKind.DELETE:
            return self.between(change.before.get("body") or change.before, "", "body")
        return self.between(change.before, change.after, change.field or "")

    def between(self, before: Any, after: Any, field: str = "") -> Diff | None:
        if self._room <= 0:
            return None
        old, new = _as_texts(before, after)
        is_prose = split_variant(field)[0] == "body" or (isinstance(after, str) and "\n\n" in after)
        if not (self._rendered and is_prose):
            return self._source(old, new)
        if max(len(old), len(new)) > MAX_RENDERED:
            return self._source(old, new, "This text is too long to render, so this is its source.")
        if (cost := _RENDERING_COST * (len(old) + len(new))) > self._room:
            return None
        self._room -= cost
        marked = html_diff(page_html(old), page_html(new), self._context - 1)  # A block is its own context.
        if marked.is_same:
            return self._source(old, new, "It looks the same when rendered, so this is its source.")
        has_new_links = bool(old and Rewording(old, new).new_links)
        return Diff(
            hunks=[],
            html=Markup(marked.html),
            whole=_whole(old, new),
            next_level=self._next(marked.has_more_context),
            note="It links to new addresses, which only its source shows." if has_new_links else "",
        )

    def _source(self, old: str, new: str, note: str = "") -> Diff:
        found = excerpt(old, new, self._context, self._limit)
        self._room -= found.size + len(old) / 10
        if not found.hunks:
            note = "The text is the same as before." if new else "Empty."
        return Diff(
            hunks=found.hunks,
            is_numbered="\n" in old,
            is_cut=found.is_cut,
            whole=_whole(old, new),
            next_level=self._next(bool(found.hunks) and (found.has_more_context or found.is_cut)),
            note=note,
        )

    def _next(self, has_more: bool) -> int | None:
        return self._level + 1 if has_more and self._level + 1 < len(LEVELS) else None


def is_word_list(value: Any) -> bool:
    """Such as tags, which can be shown and typed without JSON's quotes and brackets."""
    return isinstance(value, list) and all(
        isinstance(each, str) and "," not in each and each.strip().splitlines() == [each] for each in value
    )


def _as_texts(before: Any, after: Any) -> tuple[str, str]:
    if is_word_list(after) and (before is ABSENT or is_word_list(before)):
        return "" if before is ABSENT else ", ".join(before), ", ".join(after)
    return as_text(before), as_text(after)


def _whole(old: str, new: str) -> str:
    if (old and new) or "\n" not in (old or new):
        return ""
    return "added" if new else "removed"
