"""What the index must know of the site as a whole. When it changes, every page is read again."""

import hashlib
from dataclasses import dataclass

from copydesk.content.paths import is_within
from copydesk.content.schema import all_schemas
from copydesk.content.types import FieldKind
from copydesk.sources.definition import connected_sources
from copydesk.storage import UnitOfWork

EDITION = 2
"""Raise it with any change to what is indexed."""


@dataclass(frozen=True)
class Layout:
    roots: list[str]
    """Those of the sources, the deepest first. The last is the top, which is empty."""
    kinds: dict[str, dict[str, FieldKind]]
    """Of each type's declared fields."""

    @property
    def signature(self) -> str:
        kinds = sorted((alias, sorted(fields.items())) for alias, fields in self.kinds.items() if fields)
        return hashlib.sha256(ascii([EDITION, self.roots, kinds]).encode()).hexdigest()

    def root_of(self, path: str) -> str:
        return next(root for root in self.roots if not root or (is_within(path, root) and path != root))


def read_layout(uow: UnitOfWork) -> Layout:
    roots = {"", *(source.body.root.rstrip("/") for source in connected_sources(uow))}
    kinds = {s.alias.casefold(): {each.name: each.type for each in s.type.fields} for s in all_schemas(uow)}
    return Layout(sorted(roots, reverse=True), kinds)
