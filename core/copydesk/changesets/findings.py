"""What checking a change finds, and choosing changes by that and more."""

import enum
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Literal, NamedTuple
from uuid import UUID

from copydesk.changesets.changes import ChangeKind, ChangeStatus

PAGE_DELETED = "the page has been deleted"
PLACE_TAKEN = "another page has taken its place"


@dataclass(frozen=True)
class Concern:
    """A warning about one change. It stops nothing."""

    kind: Literal["breaksLinks", "dropsLinks", "numbers", "dropsText"]
    text: str
    examples: list[str] = field(default_factory=list)
    pages: list[str] = field(default_factory=list)
    """Some of the other pages that it harms."""


@dataclass(frozen=True, kw_only=True)
class ChangeFilter:
    """A change must match all that is given."""

    ids: Collection[UUID] | None = None
    status: ChangeStatus | None = None
    kinds: Collection[ChangeKind] = ()
    field: str | None = None
    path: str = ""
    """Text in its path, without case."""
    warned: bool = False
    clashing: bool = False


class Unchecked(NamedTuple):
    change_id: UUID
    item_id: UUID
    stamp: UUID
    """Renewed whenever the change is saved, so that a finding about its old value is not kept."""
    size: int


class Finding(NamedTuple):
    change_id: UUID
    stamp: UUID
    size: int
    """The characters in its values."""
    clash: str | None
    concerns: list[Concern]


class Examined(NamedTuple):
    concerns: list[Concern]
    rests_on_others: bool
    """Whether another change in the set could alter the answer."""
    saves: int | None = None
    """How many the site had had, if its links are to be checked again after the next."""


@dataclass(kw_only=True)
class Tally:
    """Counts of a whole set's changes."""

    statuses: Counter[ChangeStatus] = field(default_factory=Counter)
    kinds: Counter[ChangeKind] = field(default_factory=Counter)
    fields: Counter[str] = field(default_factory=Counter)
    warned: int = 0
    clashing: int = 0
    unchecked: int = 0
    """Until this is 0, more may be warned of or clash."""


class Spent(NamedTuple):
    tokens: int
    cost: float


class RedoState(enum.StrEnum):
    ASKED = "asked"
    DONE = "done"
    OVERTAKEN = "overtaken"
    """The change has since been amended, or asked for again."""


@dataclass(frozen=True, kw_only=True)
class Redo:
    """A reviewer's request for another proposal."""

    id: UUID
    """Also its run's conversation. Nothing is staged there, so the agent sees the page as it is saved."""
    set_id: UUID
    change_id: UUID
    run_id: UUID | None = None
    remark: str
    state: RedoState = RedoState.ASKED
