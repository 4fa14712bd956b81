"""Deleted pages, which stay until an admin removes them for good."""

import dataclasses
import sys
from collections.abc import Sequence
from uuid import UUID

from copydesk.accounts.actor import Actor, Right, SpaceName
from copydesk.audit import entries
from copydesk.content.history import add_versions
from copydesk.content.items import Item
from copydesk.content.lookup import binned, changeable, require_free
from copydesk.content.paths import page_path
from copydesk.content.publishing import withdrawn
from copydesk.content.reach import SITE
from copydesk.content.store import PURPOSES
from copydesk.errors import Conflict
from copydesk.media.blobs import Blobs
from copydesk.sources.queue import awaited_removals
from copydesk.storage import Database
from copydesk.values import Listing


class Bin:
    def __init__(self, database: Database, blobs: Blobs) -> None:
        self._database = database
        self._blobs = blobs

    def listing(
        self, actor: Actor, space: SpaceName = "site", skip: int = 0, take: int = sys.maxsize
    ) -> Listing[Item]:
        with self._database.read() as uow:
            return uow.content.binned(actor.reach(space), skip, take)

    def put(self, actor: Actor, item_id: UUID, version: int | None = None) -> Item:
        """The pages below it stay."""
        actor.require(Right.EDIT)
        with self._database.write() as uow:
            page = changeable(uow, actor, item_id, version)
            return add_versions(uow, actor, [dataclasses.replace(page, deleted=True)], "content.delete")[0]

    def restore(self, actor: Actor, item_id: UUID, path: str | None = None) -> Item:
        """It comes back as a draft, unless the actor may publish."""
        actor.require(Right.EDIT)
        with self._database.write() as uow:
            page = binned(uow, actor, item_id)
            page = dataclasses.replace(page, path=page_path(path or page.path), deleted=False)
            require_free(uow, actor, page.space, page.path)
            if not actor.decide(Right.PUBLISH).allowed:
                page = withdrawn(page)
                uow.content.save_publication([page])
            return add_versions(uow, actor, [page], "content.restore")[0]

    def purge(self, actor: Actor, ids: Sequence[UUID]) -> None:
        """Remove pages with their history and files. Anyone may do so in their private space."""
        actor.require(Right.EDIT)
        with self._database.write() as uow:
            pages = {item_id: binned(uow, actor, item_id) for item_id in sorted(ids)}
            if any(page.space == SITE for page in pages.values()):
                actor.require(Right.ADMINISTER)
            for item_id, alias in awaited_removals(uow, pages):
                raise Conflict(
                    f"The source {alias!r} still has {pages[item_id].path}, and a pull would bring it back."
                    " Push first."
                )
            uow.content.purge(pages)
            uow.backlog.add(PURPOSES, {page.id: page.version for page in pages.values()})
            uow.audit.save(
                [entries.change(actor, "content.purge", p.id, path=p.path) for p in pages.values()]
            )
            in_use = uow.content.files_in_use() | uow.uploads.files_in_use()
        self._blobs.keep_only(in_use)
