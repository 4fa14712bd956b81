import functools
from collections.abc import Collection
from uuid import UUID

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
            for row in self._rows(_by("path", window.roots), wanted=batch, moment=window.moment)
        }

    def by_ids(self, window: Window, ids: Collection[UUID]) -> list[Release]:
        rows = (
            row
            for batch in batches(ids)
            for row in self._rows(_by("item_id", window.roots), wanted=batch, moment=window.moment)
        )
        return sorted(map(_release, rows), key=lambda release: release.path)

    def listing(self, window: Window, under: str, type: str | None, skip: int, take: int) -> Listing[Release]:
        counting, ordering = _in_span(window.roots, has_type=bool(type))
        total, paths = 0, list[str]()
        # Paths first, so that the pages which are skipped are never read.
        for first, beyond in _spans(Reach(SITE, window.roots).under(under).roots):
            given = {"first": first, "beyond": beyond, "type": type, "moment": window.moment}
            count = self._connection.execute(counting, given).scalar_one()
            if len(paths) < take and skip < total + count:
                rows = self._rows(ordering, **given, skip=max(skip - total, 0), take=take - len(paths))
                paths += [row.path for row in rows]
            total += count
        found = self.at_paths(window, paths)
        return Listing(total, [found[path] for path in paths])


def _spans(roots: tuple[str, ...]) -> list[tuple[str, str]]:
    """The subtrees as ranges of paths, in order. Asked for all at once, SQLite would sort every page."""
    if "/" in roots:
        return [("/", "0")]
    outer = {root for root in roots if not any(root.startswith(f"{other}/") for other in roots)}
    # No character of a path comes before " ", and "0" comes after "/".
    return sorted(span for root in outer for span in [(root, f"{root} "), (f"{root}/", f"{root}0")])


@functools.lru_cache(16)
def _in_span(roots: tuple[str, ...], *, has_type: bool) -> tuple[Select, Select]:
    path = releases.c.path
    found = sa.select(path).where(path >= sa.bindparam("first"), path < sa.bindparam("beyond"), _shown(roots))
    if has_type:
        found = found.where(releases.c.folded_type == sa.func.lower(sa.bindparam("type", type_=sa.Text)))
    return (
        found.with_only_columns(sa.func.count(), maintain_column_froms=True),
        found.order_by(path).offset(sa.bindparam("skip")).limit(sa.bindparam("take")),
    )


@functools.lru_cache(16)
def _by(column: str, roots: tuple[str, ...]) -> Select:
    wanted = releases.c[column].in_(sa.bindparam("wanted", expanding=True))
    # As an expression, or SQLite might walk the allowed subtrees instead of looking each one up.
    return _RELEASES.where(wanted, _inside(roots, releases.c.path + ""), _shown(roots))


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
