"""What a person does to content directly."""

import dataclasses
from collections.abc import Sequence
from uuid import UUID, uuid4

from copydesk.accounts.actor import Actor, ReadableSpace, Right, SpaceName
from copydesk.content.history import add_versions
from copydesk.content.items import PAGE, Item, ItemVersion, StoredFile, check_fields
from copydesk.content.lookup import changeable, readable, require_free, types_at
from copydesk.content.paths import clean_path, page_path
from copydesk.content.schema import known_schema, schema_of
from copydesk.content.selectors import matching
from copydesk.storage import Database
from copydesk.values import Fields, Listing, same


class Content:
    def __init__(self, database: Database) -> None:
        self._database = database

    def get(self, actor: Actor, item_id: UUID) -> Item:
        with self._database.read() as uow:
            return readable(uow, actor, item_id)

    def find(self, actor: Actor, path: str, space: ReadableSpace = "site") -> Item | None:
        path = clean_path(path)
        with self._database.read() as uow:
            return uow.content.at_paths(actor.reach(space), [path]).get(path)

    def listing(
        self, actor: Actor, under: str = "/", space: ReadableSpace = "site", skip: int = 0, take: int = 100
    ) -> Listing[Item]:
        with self._database.read() as uow:
            return uow.content.listing(actor.reach(space).under(clean_path(under)), skip, take)

    def select(self, actor: Actor, selectors: Sequence[str]) -> list[UUID]:
        with self._database.read() as uow:
            return [page.id for page in matching(uow, actor.reach(), selectors, None)]

    def versions(self, actor: Actor, item_id: UUID, skip: int = 0, take: int = 100) -> Listing[ItemVersion]:
        with self._database.read() as uow:
            return uow.content.versions(readable(uow, actor, item_id).id, skip, take)

    def create(
        self,
        actor: Actor,
        path: str,
        fields: Fields,
        space: SpaceName = "site",
        type: str = PAGE,
        file: StoredFile | None = None,
    ) -> Item:
        actor.require(Right.EDIT)
        home, path = actor.reach(space).space, page_path(path)
        with self._database.write() as uow:
            require_free(uow, actor, home, path)
            schema = known_schema(uow, type)
            fields = schema.new_fields(fields, types_at(uow, actor, home))
            item = Item(id=uuid4(), space=home, path=path, type=schema.alias, fields=fields, file=file)
            return add_versions(uow, actor, [item], "content.create")[0]

    def edit(
        self, actor: Actor, item_id: UUID, version: int, fields: Fields, type: str | None = None
    ) -> Item:
        """Set the fields named, and perhaps another type, provided that nobody has saved since `version`."""
        actor.require(Right.EDIT)
        with self._database.write() as uow:
            item = changeable(uow, actor, item_id, version)
            check_fields(fields)
            schema = schema_of(uow, item.type) if type in (None, item.type) else known_schema(uow, type or "")
            type_at = types_at(uow, actor, item.space)
            edited = item.fields | {
                name: schema.fit(name, value, item.fields, type_at, guess=False)
                for name, value in fields.items()
            }
            check_fields(edited)
            kind = item.type if type is None else schema.alias
            if kind == item.type and same(edited, item.fields):
                return item
            return add_versions(
                uow, actor, [dataclasses.replace(item, fields=edited, type=kind)], "content.edit"
            )[0]

    def retype(self, actor: Actor, ids: Sequence[UUID], type: str) -> list[Item]:
        """Their fields stay as they are. Returns the pages that had another type."""
        actor.require(Right.EDIT)
        with self._database.write() as uow:
            alias = known_schema(uow, type).alias
            pages = (changeable(uow, actor, item_id) for item_id in sorted(ids))
            others = [dataclasses.replace(page, type=alias) for page in pages if page.type != alias]
            return add_versions(uow, actor, others, "content.edit")
