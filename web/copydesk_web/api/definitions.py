"""The routes that every kind of definition gets."""

import contextlib
import copy
import dataclasses
import functools
import typing
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Any
from uuid import UUID

from flask import jsonify, request
from flask.typing import ResponseReturnValue

from copydesk import schemas
from copydesk.definitions.definition import Identity, Kind, Ownership
from copydesk.errors import Conflict, InvalidInput
from copydesk.evals.definition import TEST
from copydesk.values import Listing
from copydesk_web.api.routing import Paging, Routes, is_for_umbraco, json_body, listing_schema
from copydesk_web.context import actor, site
from copydesk_web.documents import Json

# As Umbraco.AI answers.
_DELETED_WITHOUT_CONTENT = ("agent", "prompt", "test")
_TAKEN_ALIAS_IS_INVALID = ("profile", "context", "guardrail")


@dataclass(frozen=True, kw_only=True)
class _Search(Paging):
    filter: typing.Annotated[str, "Part of a name or alias, in any case."] = ""


@dataclass(frozen=True, kw_only=True)
class _Exclusion:
    exclude_id: UUID | None = None


@dataclass(frozen=True, kw_only=True)
class _OwnedSearch(_Search):
    owner_id: typing.Annotated[UUID | None, "Only this user's personal ones."] = None


def listed(found: Listing[Json]) -> Json:
    return {"total": found.total, "items": found.items}


@functools.cache
def routes_for(kind: Kind[Any]) -> Routes:
    routes = Routes(
        kind.name if kind.only_id else f"{kind.name}s",
        __name__,
        description=f"The site's {kind.name}." if kind.only_id else f"Defining {kind.name}s.",
        scopes=("chat", "deploy", "admin"),
    )
    dates = [(name, datetime | None, None) for name in ("date_created", "date_modified")]
    heads = () if kind.only_id else (Ownership, Identity) if kind.can_be_personal else (Identity,)
    fields = [*_fields_of(kind.body), *dates]
    document = schemas.schema_for(_dataclass(f"{kind.body.__name__}Definition", fields, heads))
    (_add_single if kind.only_id else _add_collection)(routes, kind, document)
    return routes


@contextlib.contextmanager
def _as_umbraco_refuses(kind: Kind[Any]) -> Iterator[None]:
    try:
        yield
    except Conflict as error:
        if error.code == "alias_taken" and kind.name in _TAKEN_ALIAS_IS_INVALID:
            raise InvalidInput(error.message, errors={"alias": [error.message]}) from error
        raise


def _fields_of(body: type) -> Iterator[tuple[str, Any, Any]]:
    """Copies, since a frozen dataclass could not inherit them from a plugin's that is not."""
    hints = typing.get_type_hints(body, include_extras=True)
    return ((field.name, hints[field.name], copy.copy(field)) for field in dataclasses.fields(body))


def _dataclass(name: str, fields: list[Any], bases: tuple[type, ...]) -> type:
    return dataclasses.make_dataclass(name, fields, bases=bases, frozen=True, kw_only=True)


def _add_single(routes: Routes, kind: Kind[Any], document: Any) -> None:
    only = str(kind.only_id)

    @routes.on("GET", f"/{kind.name}")
    @routes.documents(200, document)
    def read() -> Json:
        """Read it."""
        return site().definitions.get(actor(), kind, only).document()

    @routes.on("PUT", f"/{kind.name}")
    @routes.documents(200, document, document)
    def replace() -> Json:
        """Change it. What is omitted is reset in the settings, and kept in the policy."""
        return site().definitions.replace(actor(), kind, only, json_body(), kind.own_keys).document()


def _add_collection(routes: Routes, kind: Kind[Any], document: Any) -> None:
    base = f"/{kind.name}s"
    hints = typing.get_type_hints(kind.body)
    filters = [
        (key, hints[name] | None if hints[name] in (bool, UUID, UUID | None) else str | None, None)
        for key, name in kind.filters.items()
    ]

    @routes.on("GET", base)
    @routes.query(
        _dataclass(
            f"{kind.body.__name__}Search", filters, (_OwnedSearch if kind.can_be_personal else _Search,)
        )
    )
    @routes.documents(200, listing_schema(document))
    def listing(search: _Search) -> Json:
        """List them by name."""
        wanted = {key: value for key in kind.filters if (value := getattr(search, key)) is not None}
        owner_id = search.owner_id if isinstance(search, _OwnedSearch) else None
        return listed(
            site().definitions.listing(
                actor(), kind, search.filter, wanted, search.skip, search.take, owner_id
            ),
        )

    @routes.on("POST", base)
    @routes.documents(201, {"type": "string", "format": "uuid"}, document)
    def create() -> ResponseReturnValue:
        """Create one, and return its id."""
        with _as_umbraco_refuses(kind):
            created = site().definitions.create(actor(), kind, json_body())
        return (
            jsonify(str(created.id)),
            201,
            {"Location": f"{request.script_root}{request.path}/{created.id}"},
        )

    @routes.on("GET", f"{base}/<key>")
    @routes.documents(200, document)
    def read(key: str) -> Json:
        """Read one by its id or alias."""
        definition = site().definitions.get(actor(), kind, key)
        # A test's baseline belongs to the site's results, but Umbraco.AI shows it here.
        if kind.name == TEST.name:
            baseline = site().evals.history.baseline_run_id(actor(), definition.id)
            return definition.document() | {"baselineRunId": baseline}
        return definition.document()

    @routes.on("PUT", f"{base}/<key>")
    @routes.documents(200, body=document)
    def replace(key: str) -> ResponseReturnValue:
        """Replace one. What is omitted goes back to its default."""
        # A client that does not know our own fields must not lift an agent's limits by leaving them out.
        keep = kind.own_keys if is_for_umbraco() else ()
        with _as_umbraco_refuses(kind):
            site().definitions.replace(actor(), kind, key, json_body(), keep)
        return "", 200

    deleted = 204 if kind.name in _DELETED_WITHOUT_CONTENT else 200

    @routes.on("DELETE", f"{base}/<key>")
    @routes.documents(deleted)
    def delete(key: str) -> ResponseReturnValue:
        """Delete one, unless another definition uses it."""
        site().definitions.delete(actor(), kind, key)
        return "", deleted

    @routes.on("GET", f"{base}/<key>/exists")
    @routes.query(_Exclusion)
    @routes.documents(200, {"type": "boolean"})
    def exists(exclusion: _Exclusion, key: str) -> ResponseReturnValue:
        """Say whether an alias is taken."""
        found = site().definitions.find(actor(), kind, key)
        return jsonify(found is not None and found.id != exclusion.exclude_id)
