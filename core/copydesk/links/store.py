from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol
from uuid import UUID

from copydesk.content.reach import Reach


class Holder(NamedTuple):
    """A page that claims an address."""

    rank: int
    item_id: UUID
    path: str


class StoredOutline(NamedTuple):
    item_id: UUID
    path: str
    document: dict[str, Any]


@dataclass(frozen=True)
class Indexed:
    item_id: UUID
    space: str
    claims: Mapping[str, int]
    document: dict[str, Any] | None
    """None for a page in the bin."""
    names: Collection[str]


class LinkStore(Protocol):
    """The link index. Paths are those that the items have now."""

    def save(self, pages: Sequence[Indexed]) -> None:
        """Replace all that is kept of each. One that has been purged is passed over."""

    def holders(self, space: str, keys: Collection[str]) -> dict[str, list[Holder]]: ...
    def keys_from(self, space: str, prefix: str) -> dict[str, int]:
        """Each key that begins so, and how many pages claim it."""

    def has_key_from(self, reach: Reach, prefix: str, highest_rank: int) -> bool: ...
    def outlines(self, ids: Collection[UUID]) -> list[StoredOutline]: ...
    def scan(self, reach: Reach) -> Iterator[list[StoredOutline]]:
        """In batches, by path."""

    def naming(self, reach: Reach, names: Collection[str]) -> set[UUID]:
        """The pages with a link that ends in one of these."""

    def former_paths(self, ids: Collection[UUID]) -> dict[UUID, list[str]]:
        """From their history, the latest first."""

    def post_ids(self, ids: Collection[UUID]) -> dict[UUID, str]:
        """What WordPress knows them by."""

    def staged_unread(self, set_id: UUID) -> set[UUID]:
        """The pages whose changes have been saved or removed since `save_staged` last had them."""

    def save_staged(self, set_id: UUID, ids: Collection[UUID], pages: Sequence[Indexed]) -> None:
        """Replace what is kept of these pages, as a change set leaves them."""

    def staged_claiming(self, set_id: UUID, keys: Collection[str]) -> set[UUID]: ...
    def staged_naming(self, set_id: UUID, names: Collection[str]) -> set[UUID]: ...
