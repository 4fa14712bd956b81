"""A person's unsaved edits to a page, and how they meet what others have saved meanwhile."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Any

from copydesk.content.items import Item, with_field
from copydesk.errors import Clash, Conflict
from copydesk.merging.edits import find_edits
from copydesk.merging.merge import Overlap, merge
from copydesk.values import ABSENT, Fields

_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")


@dataclass(frozen=True)
class Draft:
    version: int
    """The one that was read."""
    edits: Fields
    """Only the fields that were edited. ABSENT removes one."""
    settled: Fields = field(default_factory=dict)
    """The values chosen for fields that overlapped. They hold only while the page is at `settled_at`."""
    settled_at: int | None = None
    disputed: Collection[str] = ()
    """Fields that need a choice even if they overlap no more, since merging would overrule one."""


@dataclass(frozen=True)
class Saved:
    page: Item
    is_changed: bool
    is_merged: bool
    """Whether others had saved since the draft's version."""


@dataclass(frozen=True)
class Rivals:
    """Two results for one field. Each has all of both sides' edits, but for those that overlap."""

    base: Any
    mine: Any
    theirs: Any


class Overlapping(Conflict):
    def __init__(self, page: Item, rivals: Mapping[str, Rivals]) -> None:
        super().__init__(
            f"{page.path} was saved meanwhile, with other edits to the same words. Choose what stays.",
            [Clash(page.path, name, "Both sides changed the same words.") for name in rivals],
        )
        self.page, self.rivals = page, dict(rivals)


def merged_edits(draft: Draft, base: Fields, page: Item) -> Fields:
    """The draft's edits as they apply to the page now. Raise `Overlapping` if some cannot be merged."""
    edits, rivals = {}, {}
    for name, mine in draft.edits.items():
        sides = base.get(name, ABSENT), mine, page.fields.get(name, ABSENT)
        try:
            edits[name] = merge(*sides)
        except Overlap:
            rivals[name] = Rivals(sides[0], merge(*sides, "ours"), merge(*sides, "theirs"))
        else:
            if name in draft.disputed:
                rivals[name] = Rivals(sides[0], edits[name], sides[2])
    settled = draft.settled if draft.settled_at == page.version else {}
    if rivals.keys() - settled.keys():
        raise Overlapping(page, rivals)
    return edits | {name: settled[name] for name in rivals}


def with_edits(fields: Fields, edits: Fields) -> Fields:
    for name, value in edits.items():
        fields = with_field(fields, name, value)
    return fields


def with_line_ends_of(old: str, typed: str) -> str:
    """Give back the line ends that a text box has made into LF. New lines end as most of the old ones do."""
    if "\r" not in old:
        return typed
    lines = _LINE.findall(old)
    usual = "\r\n" if 2 * old.count("\r\n") >= old.count("\n") > 0 else "\n"
    plain = [re.sub(r"\r\n?", "\n", line) for line in lines]
    for edit in reversed(find_edits(plain, _LINE.findall(typed))):
        lines[edit.start : edit.end] = [line.replace("\n", usual) for line in edit.tokens]
    restored = "".join(lines)
    # A lone CR would swallow an empty line after it.
    return restored if len(_LINE.findall(restored)) == len(lines) else typed
