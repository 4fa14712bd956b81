from collections.abc import Collection, Sequence
from datetime import datetime
from uuid import UUID

import sqlalchemy as sa

from copydesk.content.items import DATA, MEDIA
from copydesk.content.reach import SITE
from copydesk.folders.store import Exchange, Source, Trace
from copydesk_persistence.store import Store, batches
from copydesk_persistence.tables import content as tables

_item, _source, _exchange = tables.items.c, tables.sources.c, tables.exchanges.c
_EXCHANGES_OF = (
    sa.select(tables.exchanges)
    .where(_exchange.item_id == sa.bindparam("item_id"))
    .order_by(_exchange.exchanged_at.desc())
)


class SqlFolders(Store):
    def traces(self, folder: str) -> list[Trace]:
        is_tied = sa.exists().where(tables.ties.c.item_id == _item.id, ~tables.ties.c.is_gone)
        query = (
            sa.select(
                _item.id,
                _item.path,
                _item.version,
                _item.deleted,
                _item.type.not_in([MEDIA, DATA]),
                sa.and_(_source.file.is_(None), is_tied),
                _source.file,
                _source.imported_at,
                sa.func.coalesce(sa.func.length(_source.data), 0),
                _exchange.file,
                sa.func.coalesce(_exchange.imported, False),
            )
            .outerjoin_from(tables.items, tables.sources)
            .outerjoin(tables.exchanges, sa.and_(_exchange.item_id == _item.id, _exchange.folder == folder))
            .where(
                _item.space == SITE, ~_item.deleted | _source.file.is_not(None) | _exchange.file.is_not(None)
            )
            .order_by(_item.deleted, _item.path, _item.number)
        )
        return [Trace(*row) for row in self._connection.execute(query)]

    def versions(self, item_ids: Collection[UUID]) -> dict[UUID, int]:
        query = self._locking(sa.select(_item.id, _item.version).order_by(_item.id))
        queries = (query.where(_item.id.in_(batch)) for batch in batches(sorted(item_ids)))
        return {row.id: row.version for query in queries for row in self._rows(query)}

    def sources(self, item_ids: Collection[UUID]) -> dict[UUID, Source]:
        queries = (sa.select(tables.sources).where(_source.item_id.in_(batch)) for batch in batches(item_ids))
        return {row.item_id: Source(**row._asdict()) for query in queries for row in self._rows(query)}

    def save_sources(self, sources: Sequence[Source]) -> None:
        self._put(tables.sources, [vars(source) for source in sources], "item_id")

    def renew_sources(self, item_ids: Collection[UUID], moment: datetime) -> None:
        # Its time is only compared with its exchanges', and rewriting every row would keep writers waiting.
        is_overtaken = sa.exists().where(
            _exchange.item_id == _source.item_id, _exchange.exchanged_at > _source.imported_at
        )
        statement = tables.sources.update().where(is_overtaken).values(imported_at=moment)
        for batch in batches(item_ids):
            self._connection.execute(statement.where(_source.item_id.in_(batch)))

    def known(self) -> dict[str, bool]:
        query = sa.select(_exchange.folder, _exchange.imported).distinct().order_by(_exchange.imported)
        return {row.folder: row.imported for row in self._rows(query)}

    def exchanges(self, folder: str, item_ids: Collection[UUID]) -> dict[UUID, Exchange]:
        query = sa.select(tables.exchanges).where(_exchange.folder == folder)
        queries = (query.where(_exchange.item_id.in_(batch)) for batch in batches(item_ids))
        return {row.item_id: Exchange(**row._asdict()) for query in queries for row in self._rows(query)}

    def exchanges_of(self, item_id: UUID) -> list[Exchange]:
        return [Exchange(**row._asdict()) for row in self._rows(_EXCHANGES_OF, item_id=item_id)]

    def save_exchanges(self, exchanges: Sequence[Exchange]) -> None:
        self._put(tables.exchanges, [vars(exchange) for exchange in exchanges], "folder", "item_id")

    def remove_exchanges(self, folder: str, item_ids: Collection[UUID]) -> None:
        self._delete(_exchange.item_id, item_ids, _exchange.folder == folder)

    def forget_old_folders(self, keep: int) -> None:
        old = (
            sa.select(_exchange.folder)
            .where(_exchange.folder.not_in(sa.select(_exchange.folder).where(_exchange.imported)))
            .group_by(_exchange.folder)
            .order_by(sa.func.max(_exchange.exchanged_at).desc())
            .offset(keep)
        )
        self._delete(_exchange.folder, [row.folder for row in self._rows(old)])
