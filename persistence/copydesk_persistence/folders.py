from collections.abc import Collection, Sequence
from uuid import UUID

import sqlalchemy as sa

from copydesk.folders.store import Exchange, Source
from copydesk_persistence.store import Store
from copydesk_persistence.tables import content as tables


class SqlFolders(Store):
    def sources(self) -> dict[UUID, Source]:
        return {row.item_id: Source(**row._asdict()) for row in self._rows(sa.select(tables.sources))}

    def save_sources(self, sources: Sequence[Source]) -> None:
        self._put(tables.sources, [vars(source) for source in sources], "item_id")

    def known(self) -> dict[str, bool]:
        columns = tables.exchanges.c
        query = sa.select(columns.folder, columns.imported).distinct().order_by(columns.imported)
        return {row.folder: row.imported for row in self._rows(query)}

    def exchanges(self, folder: str) -> dict[UUID, Exchange]:
        return {
            exchange.item_id: exchange for exchange in self._exchanges(tables.exchanges.c.folder == folder)
        }

    def exchanges_of(self, item_id: UUID) -> list[Exchange]:
        return self._exchanges(tables.exchanges.c.item_id == item_id)

    def save_exchanges(self, exchanges: Sequence[Exchange]) -> None:
        self._put(tables.exchanges, [vars(exchange) for exchange in exchanges], "folder", "item_id")

    def remove_exchanges(self, folder: str, item_ids: Collection[UUID]) -> None:
        self._delete(tables.exchanges.c.item_id, item_ids, tables.exchanges.c.folder == folder)

    def forget_old_folders(self, keep: int) -> None:
        columns = tables.exchanges.c
        old = (
            sa.select(columns.folder)
            .where(columns.folder.not_in(sa.select(columns.folder).where(columns.imported)))
            .group_by(columns.folder)
            .order_by(sa.func.max(columns.exchanged_at).desc())
            .offset(keep)
        )
        self._delete(columns.folder, [row.folder for row in self._rows(old)])

    def _exchanges(self, condition: sa.ColumnElement[bool]) -> list[Exchange]:
        query = sa.select(tables.exchanges).where(condition).order_by(tables.exchanges.c.exchanged_at.desc())
        return [Exchange(**row._asdict()) for row in self._rows(query)]
