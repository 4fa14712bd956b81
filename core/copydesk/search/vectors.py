"""What a plugin implements to keep the vectors of search somewhere else."""

import abc
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING
from uuid import UUID

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray


@dataclass(frozen=True, kw_only=True, eq=False)
class Passage:
    """One chunk of an item. Its text stays in the database."""

    item_id: UUID
    key: str
    """A digest of its text, unique within the item."""
    space: str
    path: str
    vector: "NDArray[np.float32]"
    """Of length 1."""


@dataclass(frozen=True, kw_only=True)
class Neighbour:
    item_id: UUID
    key: str
    similarity: float
    """The cosine."""


class VectorStore(abc.ABC):
    """Holds named indexes. It is shared between threads, and other processes use the same data.

    A name is up to 50 small letters, digits and underscores, and starts with a letter. A method that fails
    raises a `CopydeskError` with the cause and the cure. An index that does not exist reads as an empty one.
    """

    @abc.abstractmethod
    def create(self, index: str, dimensions: int) -> None:
        """Does nothing if it exists."""

    @abc.abstractmethod
    def drop(self, index: str) -> None:
        """Does nothing if it does not exist."""

    @abc.abstractmethod
    def passages(self, index: str, item_ids: Collection[UUID]) -> list[Passage]:
        """What is stored for these items, so that unchanged text need not be embedded again."""

    @abc.abstractmethod
    def replace(self, index: str, item_ids: Collection[UUID], passages: Sequence[Passage]) -> None:
        """Make these the only passages of those items. After a failure, repeating it must put all right."""

    @abc.abstractmethod
    def nearest(
        self, index: str, vector: "NDArray[np.float32]", space: str, roots: Sequence[str], take: int
    ) -> list[Neighbour]:
        """The `take` nearest passages in the space that lie at or below one of the roots, nearest first.

        The filter is part of the query: nearer passages outside it must not crowd out those within.
        """

    def close(self) -> None:  # noqa: B027
        """Let go of connections."""


@dataclass(frozen=True, kw_only=True)
class SearchSetup:
    url: str
    """The setting `search_url`."""
    key: str
    """The setting `search_key`, which may be empty."""


@dataclass(frozen=True, kw_only=True)
class SearchBackend:
    """Opens the search URLs whose scheme is one of `schemes`. It is opened when it is first needed."""

    id: str
    schemes: tuple[str, ...]
    open: Callable[[SearchSetup], VectorStore]
