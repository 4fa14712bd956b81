"""What a person does to content directly."""

import contextlib
import dataclasses
from collections.abc import Sequence
from uuid import UUID, uuid4

from copydesk.accounts.actor import Actor, ReadableSpace, Right, SpaceName
from copydesk.changesets.changes import Summary
from copydesk.content.drafts import Draft, Saved, merged_edits, with_edits
from copydesk.content.history import add_versions
from copydesk.content.items import PAGE, Item, ItemVersion, StoredFile, check_fields
from copydesk.content.lookup import binned, changeable, readable, require_free, types_at
from copydesk.content.past import Step, steps, version_of
from copydesk.content.paths import clean_path, page_path
from copydesk.content.schema import Schema, all_schemas, known_schema, schema_of
from copydesk.content.selectors import matching
from copydesk.content.store import Sieve
from copydesk.content.surroundings import pending_sets, source_names
from copydesk.errors import InvalidInput, NotFound
from copydesk.storage import Database, UnitOfWork
from copydesk.values import ABSENT, Fields, Listing, same

MAX_TYPES = 100
"""As many as a reference may name."""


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

    def get_even_if_binned(self, actor: Actor, item_id: UUID) -> Item:
        with self._database.read() as uow:
            return _even_if_binned(uow, actor, item_id)

    def version(self, actor: Actor, item_id: UUID, number: int) -> ItemVersion:
        with self._database.read() as uow:
            return version_of(uow, _even_if_binned(uow, actor, item_id), number)

    def history(self, actor: Actor, item_id: UUID, skip: int = 0, take: int = 100) -> Listing[Step]:
        """Newest first."""
        with self._database.read() as uow:
            return steps(uow, _even_if_binned(uow, actor, item_id).id, skip, take)

    def schema(self, alias: str) -> Schema:
        with self._database.read() as uow:
            return schema_of(uow, alias)

    def types(self, actor: Actor) -> list[str]:
        """Their aliases. Members are not shown the site's own."""
        with self._database.read() as uow:
            return [PAGE] if actor.is_member else [schema.alias for schema in all_schemas(uow)]

    def faults(self, actor: Actor, page: Item, edits: Fields) -> dict[str, str]:
        """Why the page's type would refuse each of these values. A save stops at the first."""
        found = {}
        with self._database.read() as uow:
            schema, type_at = schema_of(uow, page.type), types_at(uow, actor, page.space)
            for name, value in with_edits({}, edits).items():
                try:
                    check_fields({name: value})
                    schema.fit(name, value, page.fields, type_at, guess=False)
                except InvalidInput as error:
                    found[name] = error.message
        return found

    def suggest(self, actor: Actor, text: str, types: Sequence[str], take: int = 20) -> list[Item]:
        """Items that have the text in their path or title, and one of the types, if any are named."""
        with self._database.read() as uow:
            aliases = {schema_of(uow, alias).alias for alias in types[:MAX_TYPES]} or {""}
            sieves = [Sieve(text=text, type=alias) for alias in aliases]
            found = [
                item for each in sieves for item in uow.content.sifted(actor.reach(), each, 0, take).items
            ]
        return sorted(found, key=lambda item: item.path)[:take]

    def sources_of(self, actor: Actor, item_id: UUID) -> list[str]:
        """The names of the connected sources that hold it."""
        with self._database.read() as uow:
            return source_names(uow, _even_if_binned(uow, actor, item_id))

    def pending_sets(self, actor: Actor, item_id: UUID) -> list[Summary]:
        with self._database.read() as uow:
            return pending_sets(uow, actor, readable(uow, actor, item_id))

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
            return _edited(uow, actor, item, fields, type)

    def save(self, actor: Actor, item_id: UUID, draft: Draft) -> Saved:
        """Merge with what has been saved since the draft's version, or raise `Overlapping`."""
        actor.require(Right.EDIT)
        for values in draft.edits, draft.settled:
            check_fields(with_edits({}, values))
        with self._database.write() as uow:
            item = changeable(uow, actor, item_id)
            edits = merged_edits(draft, version_of(uow, item, draft.version).fields, item)
            saved = _edited(uow, actor, item, edits)
        return Saved(saved, is_changed=saved is not item, is_merged=item.version != draft.version)

    def revert(self, actor: Actor, item_id: UUID, version: int, to: int) -> Item:
        """Save an earlier version's fields as a new one, provided that nobody has saved since `version`."""
        actor.require(Right.EDIT)
        with self._database.write() as uow:
            item = changeable(uow, actor, item_id, version)
            earlier = dataclasses.replace(item, fields=version_of(uow, item, to).fields)
            if same(earlier.fields, item.fields):
                return item
            return add_versions(uow, actor, [earlier], "content.edit", noted_as="content.revert")[0]

    def retype(self, actor: Actor, ids: Sequence[UUID], type: str) -> list[Item]:
        """Their fields stay as they are. Returns the pages that had another type."""
        actor.require(Right.EDIT)
        with self._database.write() as uow:
            alias = known_schema(uow, type).alias
            pages = (changeable(uow, actor, item_id) for item_id in sorted(ids))
            others = [dataclasses.replace(page, type=alias) for page in pages if page.type != alias]
            return add_versions(uow, actor, others, "content.edit")


def _even_if_binned(uow: UnitOfWork, actor: Actor, item_id: UUID) -> Item:
    with contextlib.suppress(NotFound):
        return binned(uow, actor, item_id)
    return readable(uow, actor, item_id)


def _edited(uow: UnitOfWork, actor: Actor, item: Item, edits: Fields, type: str | None = None) -> Item:
    schema = schema_of(uow, item.type) if type in (None, item.type) else known_schema(uow, type or "")
    type_at, fitted = types_at(uow, actor, item.space), {}
    for name, value in edits.items():
        if value is not ABSENT:
            value = schema.fit(name, value, item.fields, type_at, guess=False)
        elif name == "body" or any(each.required and each.name == name for each in schema.type.fields):
            raise InvalidInput(f"The field {name!r} is required, so it cannot be removed.")
        fitted[name] = value
    edited = with_edits(item.fields, fitted)
    check_fields(edited)
    kind = item.type if type is None else schema.alias
    if kind == item.type and same(edited, item.fields):
        return item
    return add_versions(uow, actor, [dataclasses.replace(item, fields=edited, type=kind)], "content.edit")[0]
