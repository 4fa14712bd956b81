import functools
from collections.abc import Collection

import sqlalchemy as sa

from copydesk.content.items import StoredFile
from copydesk.content.reach import SITE, Reach
from copydesk.delivery.store import Release, Window
from copydesk.values import Listing
from copydesk_persistence.store import Row, Select, Store, batches, within
from copydesk_persistence.tables.columns import Moment
from copydesk_persistence.tables.content import item_versions, items
from copydesk_persistence.tables.delivery import releases

_MOMENT = sa.bindparam("moment", type_=Moment)
_RELEASES = (
    sa.select(
        items.c.id,
        releases.c.path,
        items.c.type,
        releases.c.version,
        sa.case((releases.c.is_scheduled, items.c.scheduled_at), else_=items.c.published_at).label(
            "published_at"
        ),
        item_versions.c.fields,
        items.c.file,
    )
    .join_from(releases, items, items.c.id == releases.c.item_id)
    .join(
        item_versions,
        (item_versions.c.item_id == releases.c.item_id) & (item_versions.c.version == releases.c.version),
    )
)


class SqlDelivery(Store):
    def at_paths(self, window: Window, paths: Collection[str]) -> dict[str, Release]:
        return {
            row.path: _release(row)
            for batch in batches(paths)
            for row in self._rows(_at_paths(window.roots), paths=batch, moment=window.moment)
        }

    def listing(self, window: Window, under: str, type: str | None, skip: int, take: int) -> Listing[Release]:
        matching = sa.select(releases.c.path).where(
            _inside(Reach(SITE, window.roots).under(under).roots, releases.c.path), _shown(window.roots)
        )
        if type:
            matching = matching.where(releases.c.folded_type == sa.func.lower(type))
        counting = matching.with_only_columns(sa.func.count(), maintain_column_froms=True)
        total = self._connection.execute(counting, {"moment": window.moment}).scalar_one()
        # Paths first, so that the pages which are skipped are never read.
        part = matching.order_by(releases.c.path).offset(skip).limit(take)
        paths = [row.path for row in self._rows(part, moment=window.moment)]
        found = self.at_paths(window, paths)
        return Listing(total, [found[path] for path in paths])


@functools.lru_cache(16)
def _at_paths(roots: tuple[str, ...]) -> Select:
    wanted = releases.c.path.in_(sa.bindparam("paths", expanding=True))
    # As an expression, or SQLite might walk the allowed subtrees instead of looking each path up.
    return _RELEASES.where(wanted, _inside(roots, releases.c.path + ""), _shown(roots))


@functools.lru_cache(16)
def _shown(roots: tuple[str, ...]) -> sa.ColumnElement[bool]:
    """A page keeps its published path until a move is published, unless another takes that path."""
    own, rival = releases, releases.alias("rival")
    is_displaced = sa.exists().where(
        rival.c.path == own.c.path,
        rival.c.moved_to.is_(None) | (rival.c.item_id > own.c.item_id),
        _in_force(rival, roots),
    )
    return _in_force(own, roots) & (own.c.moved_to.is_(None) | ~is_displaced)


def _in_force(table: sa.FromClause, roots: tuple[str, ...]) -> sa.ColumnElement[bool]:
    row = table.c
    is_its_turn = row.switch_at.is_(None) | (row.is_scheduled == (row.switch_at <= _MOMENT))
    return is_its_turn & (row.moved_to.is_(None) | _inside(roots, row.moved_to))


def _inside(roots: tuple[str, ...], path: sa.ColumnElement[str]) -> sa.ColumnElement[bool]:
    return within(Reach(SITE, roots), sa.literal(SITE), path)


def _release(row: Row) -> Release:
    values = row._asdict()
    values["file"] = row.file and StoredFile(**row.file)
    return Release(**values)
