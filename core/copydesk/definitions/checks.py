"""What a document must satisfy before it is saved."""

from typing import Any
from uuid import UUID

from copydesk import schemas
from copydesk.definitions.definition import Body, Document, Identity, Kind
from copydesk.definitions.references import as_id, references_in
from copydesk.definitions.store import Record
from copydesk.errors import Conflict, InvalidInput
from copydesk.plugins.registry import Registry
from copydesk.storage import UnitOfWork


def load_document(
    kind: Kind[Body], document: Document, old: Record | None, registry: Registry
) -> tuple[Identity, Body]:
    """Raise `InvalidInput` with the faults of both parts, so that one answer names them all."""
    what = f"The {kind.name}"
    fixed = {key: old.body[key] for key in schemas.marked_keys(kind.body, schemas.Fixed)} if old else {}
    document = schemas.match_keys(document, list(fixed)) if fixed else document
    faults = {
        key: [f"It stays {value!r}. Create another instead."]
        for key, value in fixed.items()
        if document.get(key) is not None and str(document[key]).casefold() != str(value).casefold()
    }
    try:
        identity = schemas.load(Identity, document, what)
        if identity.alias.casefold() in kind.reserved_aliases or as_id(identity.alias):
            faults["alias"] = [f"{identity.alias!r} is part of a route. Choose another."]
        elif len(identity.alias) > kind.max_alias_length:
            faults["alias"] = [f"Use up to {kind.max_alias_length} characters."]
    except InvalidInput as error:
        faults |= error.errors
    try:
        body = kind.refine(schemas.load(kind.body, document | fixed, what), registry)
    except InvalidInput as error:
        faults |= error.errors or {"": [error.message]}
    if faults:
        raise schemas.invalid(what, faults)
    return identity, body


def check_identity(
    uow: UnitOfWork, kind: Kind[Any], identity: Identity, old: Record | None, owner_id: UUID | None
) -> None:
    holder = uow.definitions.by_alias(kind.name, identity.alias, owner_id)
    if holder and not (old and holder.id == old.id):
        raise Conflict(f"The {kind.name} {holder.alias!r} exists. Choose another alias.", code="alias_taken")
    if old is None and owner_id is None and identity.id and uow.definitions.by_id(identity.id):
        raise Conflict(f"The id {identity.id} is taken. Leave it out to get a new one.")
    if old and identity.version not in (None, old.version):
        raise Conflict(
            f"The {kind.name} {old.alias!r} is at version {old.version}, not {identity.version}."
            " Read it again, then repeat the change.",
            code="stale_version",
        )


def check_references(uow: UnitOfWork, kind: Kind[Body], body: Body, owner_id: UUID | None) -> None:
    references = [reference for reference in references_in(body) if reference.checked]
    found, faults = uow.definitions.by_ids({reference.id for reference in references}), {}
    for reference in references:
        target = found.get(reference.id)
        # A personal profile on the site's connection could spend the site's money on any model.
        # Falling back on one of the site's profiles would do the same.
        owner = owner_id if {"connection", "profile"} & set(reference.kinds) else None
        if target is None or target.kind not in reference.kinds or target.owner_id != owner:
            whose = "You have no personal" if owner else "The site has no"
            faults[reference.path] = [f"{whose} {' or '.join(reference.kinds)} with the id {reference.id}."]
    if faults:
        raise schemas.invalid(f"The {kind.name}", faults)
