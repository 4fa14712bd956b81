"""Creating, reading, replacing and deleting definitions of any kind."""

import contextlib
from collections.abc import Iterator, Mapping
from typing import Any
from uuid import UUID, uuid4

from copydesk import schemas
from copydesk.accounts.actor import Actor, Right
from copydesk.definitions import secrets, writing
from copydesk.definitions.checks import check_identity, check_references, load_document
from copydesk.definitions.comparison import Difference, differences
from copydesk.definitions.definition import Body, Definition, Document, Kind, Ownership
from copydesk.definitions.deploy_only import changes_only_secrets, require_editable
from copydesk.definitions.lookup import Sight, find_record, get_record, sight
from copydesk.definitions.personal import MAX_PERSONAL, personal_faults
from copydesk.definitions.store import Record, Search, Snapshot
from copydesk.definitions.survey import Survey, require_owner
from copydesk.errors import Forbidden, InUse, InvalidInput, NotFound
from copydesk.plugins.registry import Registry
from copydesk.policy import read_policy
from copydesk.providers.connections import Connection
from copydesk.providers.profile_checks import check_fallbacks, require_spare
from copydesk.providers.profiles import PROFILE, Profile
from copydesk.storage import Database, UnitOfWork
from copydesk.values import Listing, now
from copydesk.vault import Vault

MAX_NAMED_USERS = 20


class Definitions:
    """Admins change the site's definitions. Whoever may run agents changes their own."""

    def __init__(self, database: Database, registry: Registry, vault: Vault) -> None:
        self._database = database
        self._registry = registry
        self._vault = vault
        self.survey = Survey(database, registry)

    def get(self, actor: Actor, kind: Kind[Body], key: str | UUID) -> Definition[Body]:
        with self._database.read() as uow:
            return kind.definition(get_record(uow, kind, key, sight(actor, kind)))

    def find(self, actor: Actor, kind: Kind[Body], key: str | UUID) -> Definition[Body] | None:
        with self._database.read() as uow:
            record = find_record(uow, kind, key, sight(actor, kind))
        return kind.definition(record) if record else None

    def listing(
        self,
        actor: Actor,
        kind: Kind[Any],
        text: str = "",
        filters: Mapping[str, Any] | None = None,
        skip: int = 0,
        take: int = 100,
        owner_id: UUID | None = None,
    ) -> Listing[Document]:
        """The site's and the actor's own. With an owner, only that user's."""
        within = sight(actor, kind)
        if owner_id not in (None, actor.id):
            actor.require(Right.ADMINISTER)
        keys = {name: str(value).casefold() for name, value in (filters or {}).items()} | dict(within.keys)
        search = Search(kind.name, keys, (owner_id,) if owner_id else within.owners, text)
        with self._database.read() as uow:
            found = uow.definitions.list_items(search, skip, take)
            # An earlier release saved none, or one without the fields that have been added since.
            whole = {key: item for key, item in found.items if item and item.keys() >= kind.listed_keys}
            outdated = uow.definitions.by_ids([key for key, _ in found.items if key not in whole])
        whole |= {key: kind.list_item(kind.completed(record)) for key, record in outdated.items()}
        return Listing(found.total, [whole[key] for key, _ in found.items])

    def create(self, actor: Actor, kind: Kind[Body], document: Document) -> Definition[Body]:
        with self._changing() as uow:
            return self._edit(uow, actor, kind, document | dict(kind.on_create), None)

    def replace(
        self, actor: Actor, kind: Kind[Body], key: str | UUID, document: Document, keep: tuple[str, ...] = ()
    ) -> Definition[Body]:
        """Whatever the document omits goes back to its default, unless it is fixed or named in `keep`."""
        with self._changing() as uow:
            old = _changeable(uow, actor, kind, key)
            for path in keep:
                document = _keeping(document, old.body, path)
            return self._edit(uow, actor, kind, document, old)

    def delete(self, actor: Actor, kind: Kind[Any], key: str | UUID) -> None:
        with self._changing() as uow:
            record = _changeable(uow, actor, kind, key)
            require_editable(uow, kind, record)
            users = uow.definitions.referring_to(record.id, MAX_NAMED_USERS)
            if users.total:
                raise _in_use(record, users)
            if kind is PROFILE:
                require_spare(uow, record)
            writing.remove(uow, actor, [record])

    def versions(
        self, actor: Actor, kind: Kind[Any], key: str | UUID, skip: int = 0, take: int = 100
    ) -> Listing[Snapshot]:
        with self._database.read() as uow:
            return uow.definitions.versions(get_record(uow, kind, key, _past(actor, kind)).id, skip, take)

    def version(self, actor: Actor, kind: Kind[Any], key: str | UUID, number: int) -> Snapshot:
        with self._database.read() as uow:
            return _snapshot(uow, get_record(uow, kind, key, _past(actor, kind)), number)

    def document_at(self, actor: Actor, kind: Kind[Any], key: str | UUID, number: int) -> Document:
        return _document(kind, self.version(actor, kind, key, number))

    def compare(self, actor: Actor, kind: Kind[Any], key: str | UUID, a: int, b: int) -> list[Difference]:
        old, new = (self.document_at(actor, kind, key, number) for number in (a, b))
        return list(differences(old, new))

    def roll_back(self, actor: Actor, kind: Kind[Body], key: str | UUID, number: int) -> Definition[Body]:
        """Save an old version as the newest. History holds no secrets, so the stored ones stay."""
        with self._changing() as uow:
            record = _changeable(uow, actor, kind, key)
            document = _document(kind, _snapshot(uow, record, number))
            if record.secrets:
                document["settings"] |= {
                    name: secrets.MASK for name in record.secrets if not document["settings"].get(name)
                }
            return self._edit(uow, actor, kind, document, record, "rollback")

    def save(
        self, uow: UnitOfWork, actor: Actor, kind: Kind[Body], document: Document, old: Record | None
    ) -> Record:
        """Check a document, and store it as the version after `old`, even where only deploys may."""
        version = self._checked(uow, actor, kind, document, old, "update")
        writing.store(uow, actor, [version])
        return version.record

    @contextlib.contextmanager
    def _changing(self) -> Iterator[UnitOfWork]:
        with self._database.write() as uow:
            writing.take_turn(uow)
            yield uow

    def _edit(
        self,
        uow: UnitOfWork,
        actor: Actor,
        kind: Kind[Body],
        document: Document,
        old: Record | None,
        deed: str = "update",
    ) -> Definition[Body]:
        version = self._checked(uow, actor, kind, document, old, deed)
        secret_keys = kind.secrets(version.body, self._registry)
        if not (old and changes_only_secrets(kind, old, version.record, secret_keys)):
            require_editable(uow, kind, version.record)
        writing.store(uow, actor, [version])
        return kind.definition(version.record)

    def _checked(
        self,
        uow: UnitOfWork,
        actor: Actor,
        kind: Kind[Any],
        document: Document,
        old: Record | None,
        deed: str,
    ) -> writing.NewVersion:
        if kind.only_id:
            document = document | {"id": str(kind.only_id), "alias": kind.name, "name": kind.name.title()}
        owner_id = old.owner_id if old else _wanted_owner(uow, actor, kind, document)
        require_owner(actor, owner_id)
        identity, body = load_document(kind, document, old, self._registry)
        check_identity(uow, kind, identity, old, owner_id)
        check_references(uow, kind, body, owner_id)
        if owner_id and isinstance(body, Connection):
            _check_personal(uow, body)
        if isinstance(body, Profile):
            check_fallbacks(uow, old.id if old else identity.id, body)
        stored, sealed = self._without_secrets(kind, body, old)
        record = writing.next_record(
            old,
            (not owner_id and identity.id) or uuid4(),  # A personal one must not take an id that may deploy.
            kind=kind.name,
            alias=identity.alias,
            name=identity.name,
            modified_at=now(),
            body=stored,
            secrets=sealed,
            owner_id=owner_id,
        )
        return writing.NewVersion(kind, record, body, deed if old else "create")

    def _without_secrets(
        self, kind: Kind[Body], body: Body, old: Record | None
    ) -> tuple[Document, dict[str, str]]:
        stored, kept = schemas.dump(body), old.secrets if old else {}
        keys = {*kind.secrets(body, self._registry), *kept}
        if not keys:
            return stored, {}
        if old and not secrets.stay_bound(kind, old.body, stored):
            kept = {}
        stored["settings"], sealed = secrets.take_out(self._vault, stored["settings"], keys, kept)
        return stored, sealed


def _keeping(document: Document, old: Document, path: str) -> Document:
    """The document with the old value at a dotted path, unless it has one of its own there."""
    key, _, rest = path.partition(".")
    document, held = schemas.match_keys(document, [key]), old.get(key)
    if held is None:
        return document
    if not rest:
        return {key: held} | document
    part = document.get(key) or {name: held[name] for name in held.keys() & {"$type"}}
    return document | {key: _keeping(part, held, rest)} if isinstance(part, dict) else document


def _past(actor: Actor, kind: Kind[Any]) -> Sight:
    """That a member may read a definition now says nothing of what it once held."""
    within = sight(actor, kind)
    if within.keys:
        actor.require(Right.ADMINISTER)
    return within


def _changeable(uow: UnitOfWork, actor: Actor, kind: Kind[Any], key: str | UUID) -> Record:
    own = find_record(uow, kind, key, Sight((actor.id,), {})) if kind.can_be_personal else None
    require_owner(actor, own.owner_id if own else None)
    return own or get_record(uow, kind, key)


def _wanted_owner(uow: UnitOfWork, actor: Actor, kind: Kind[Any], document: Document) -> UUID | None:
    if not schemas.load(Ownership, document, f"The {kind.name}").personal:
        return None
    if not kind.can_be_personal:
        raise schemas.invalid(f"The {kind.name}", {"personal": ["Only connections and profiles can be."]})
    if uow.accounts.user(actor.id) is None:
        raise Forbidden("This account has just been deleted.")
    if uow.definitions.listing(Search(kind.name, owners=[actor.id]), 0, 0).total >= MAX_PERSONAL:
        raise InvalidInput(f"A user may have {MAX_PERSONAL} personal {kind.name}s. Delete one first.")
    return actor.id


def _check_personal(uow: UnitOfWork, connection: Connection) -> None:
    if faults := personal_faults(connection.settings, read_policy(uow)):
        raise schemas.invalid("The connection", {"settings": faults})


def _in_use(record: Record, users: Listing[Record]) -> InUse:
    names = [_named(user) for user in users.items]
    more = f" and {users.total - len(names):,} more" if users.total > len(names) else ""
    return InUse(
        f"The {record.kind} {record.alias!r} is in use. First change {', '.join(names)}{more}.",
        [{"kind": user.kind, "id": str(user.id), "alias": user.alias} for user in users.items],
    )


def _named(record: Record) -> str:
    if record.owner_id:
        return f"the personal {record.kind} {record.id}"
    return f"the {record.kind}" if record.alias == record.kind else f"the {record.kind} {record.alias!r}"


def _snapshot(uow: UnitOfWork, record: Record, number: int) -> Snapshot:
    if 0 < number <= record.version and (snapshot := uow.definitions.version(record.id, number)):
        return snapshot
    raise NotFound(f"The {record.kind} {record.alias!r} has no version {number}. Read its history.")


def _document(kind: Kind[Any], snapshot: Snapshot) -> Document:
    """With the fields that have been added since at their defaults."""
    body = schemas.load(kind.body, snapshot.body, f"Version {snapshot.version}")
    return {"alias": snapshot.alias, "name": snapshot.name, **schemas.dump(body)}
