"""Finding a definition by its id or alias, among those that an actor may read."""

import contextlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from copydesk import schemas
from copydesk.accounts.actor import Actor, Right
from copydesk.accounts.users import Role
from copydesk.definitions.definition import Kind
from copydesk.definitions.references import as_id
from copydesk.definitions.store import Record, Search
from copydesk.errors import Forbidden, NotFound
from copydesk.storage import UnitOfWork
from copydesk.values import is_storable, now
from copydesk.wording import suggestion


@dataclass(frozen=True)
class Sight:
    """Which definitions of a kind somebody may read."""

    owners: tuple[UUID | None, ...]
    """None stands for the site. An alias is looked for in this order."""
    keys: Mapping[str, str]
    """Filters that must hold."""
    all_owners: bool = False
    """Whether an id finds anyone's."""

    def holds(self, record: Record) -> bool:
        return (self.all_owners or record.owner_id in self.owners) and all(
            str(record.body.get(name)).casefold() == value for name, value in self.keys.items()
        )


SITE_SIGHT = Sight((None,), {}, all_owners=True)


def sight(actor: Actor, kind: Kind[Any]) -> Sight:
    own = (actor.id,) if kind.can_be_personal and actor.user.role is not Role.VIEWER else ()
    administers = actor.decide(Right.ADMINISTER)
    if administers.allowed or not (kind.admins_only or actor.is_member):
        return Sight((*own, None), {}, all_owners=administers.allowed)
    if kind.members_filter:
        return Sight((None,), {kind.members_filter: "true"})
    if not own:
        raise Forbidden(administers.reason)
    return Sight(own, {})


def find_record(
    uow: UnitOfWork, kind: Kind[Any], key: str | UUID, within: Sight = SITE_SIGHT
) -> Record | None:
    record = None
    if definition_id := as_id(key):
        record = uow.definitions.by_id(definition_id)
    elif is_storable(str(key)):
        held = (uow.definitions.by_alias(kind.name, str(key), owner) for owner in within.owners)
        record = next(filter(None, held), None)
    if record is None:
        return _unsaved(kind, kind.only_id) if kind.only_id and kind.only_id == definition_id else None
    return record if record.kind == kind.name and within.holds(record) else None


def sights(actor: Actor, kinds: Iterable[Kind[Any]]) -> dict[str, Sight]:
    """For those of the kinds that the actor may read at all, by their names."""
    found = {}
    for kind in kinds:
        with contextlib.suppress(Forbidden):
            found[kind.name] = sight(actor, kind)
    return found


def get_record(uow: UnitOfWork, kind: Kind[Any], key: str | UUID, within: Sight = SITE_SIGHT) -> Record:
    record = find_record(uow, kind, key, within)
    if record is None:
        others = uow.definitions.listing(Search(kind.name, within.keys, within.owners), 0, 200).items
        hint = suggestion(str(key)[:200], [other.alias for other in others])
        raise NotFound(f"There is no {kind.name} {str(key)[:200]!r}. {hint}", code=f"{kind.name}_not_found")
    return record


def _unsaved(kind: Kind[Any], only_id: UUID) -> Record:
    moment = now()
    return Record(
        id=only_id,
        kind=kind.name,
        alias=kind.name,
        name=kind.name.title(),
        version=0,
        created_at=moment,
        modified_at=moment,
        body=schemas.dump(kind.body()),
        secrets={},
    )
