"""Content as folders to browse. A folder is any path that has items below it, and may be an item too."""

import bisect
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from copydesk.accounts.actor import Actor, ReadableSpace
from copydesk.content.items import Item
from copydesk.content.paths import clean_path
from copydesk.content.store import Sieve
from copydesk.storage import Database, UnitOfWork
from copydesk.values import Listing


@dataclass(frozen=True)
class Node:
    path: str
    below: int = 0
    """How many items are below it, at any depth."""
    item: Item | None = None
    saved_at: datetime | None = None

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]


@dataclass(frozen=True)
class Folder:
    own: Node
    children: Listing[Node]
    """Folders first."""
    outline: dict[str, list[Node]]
    """The folders within it and within each folder above it."""


class Tree:
    def __init__(self, database: Database) -> None:
        self._database = database

    def folder(self, actor: Actor, path: str, space: ReadableSpace, skip: int, take: int) -> Folder:
        path, reach = clean_path(path), actor.reach(space)
        with self._database.read() as uow:
            paths = uow.content.paths(reach)
            levels = {each: _children(paths, each) for each in ancestry(path)}
            ordered = sorted(levels[path], key=lambda child: not levels[path][child])
            counts = {child: levels[path][child] for child in ordered[skip : skip + take]}
            counts[path] = len(_span(paths, path))
            items = uow.content.at_paths(reach, counts)
            saved = _saved_at(uow, list(items.values()))
        *children, own = (
            Node(each, below, items.get(each), saved.get(each)) for each, below in counts.items()
        )
        outline = {
            parent: [Node(child, below) for child, below in level.items() if below]
            for parent, level in levels.items()
        }
        return Folder(own, Listing(len(ordered), children), outline)

    def sifted(
        self, actor: Actor, under: str, space: ReadableSpace, sieve: Sieve, skip: int, take: int
    ) -> Listing[Node]:
        """The items at any depth."""
        with self._database.read() as uow:
            found = uow.content.sifted(actor.reach(space).under(clean_path(under)), sieve, skip, take)
            saved = _saved_at(uow, found.items)
        return Listing(found.total, [Node(item.path, 0, item, saved.get(item.path)) for item in found.items])


def ancestry(path: str) -> list[str]:
    """From the root down to the path itself."""
    names = path.rstrip("/").split("/")
    return ["/".join(names[:length]) or "/" for length in range(1, len(names) + 1)]


def _span(paths: Sequence[str], parent: str) -> range:
    stem = parent.rstrip("/")  # "0" is the character after "/".
    return range(bisect.bisect(paths, f"{stem}/"), bisect.bisect_left(paths, f"{stem}0"))


def _children(paths: Sequence[str], parent: str) -> dict[str, int]:
    """Each with the number of items below it."""
    span, start, children = _span(paths, parent), len(parent.rstrip("/")) + 1, {}
    position = span.start
    while position < span.stop:
        path = paths[position]
        end = path.find("/", start)
        child, below = (path, 0) if end < 0 else (path[:end], len(_span(paths, path[:end])))
        children[child] = below
        position += below or 1
    return dict(sorted(children.items()))


def _saved_at(uow: UnitOfWork, items: Sequence[Item]) -> dict[str, datetime]:
    versions = uow.content.at_versions({item.id: item.version for item in items})
    return {item.path: versions[item.id].created_at for item in items if item.id in versions}
