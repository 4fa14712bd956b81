"""The routes that every kind of definition gets."""

import dataclasses
import typing
from dataclasses import dataclass
from datetime import datetime
from typing import Any
from uuid import UUID

from flask import jsonify, request
from flask.typing import ResponseReturnValue

from copydesk import schemas
from copydesk.definitions.definition import Definition, Identity, Kind
from copydesk.definitions.store import Snapshot
from copydesk.values import Listing
from copydesk_web.api.routing import Paging, Routes, json_body, listing_schema
from copydesk_web.context import actor, site
from copydesk_web.documents import Json


@dataclass(frozen=True, kw_only=True)
class _Search(Paging):
    filter: typing.Annotated[str, "Part of a name or alias, in any case."] = ""


@dataclass(frozen=True, kw_only=True)
class _Exclusion:
    exclude_id: UUID | None = None


def listed(definitions: Listing[Definition[Any]]) -> Json:
    return {"total": definitions.total, "items": [definition.document() for definition in definitions.items]}


def routes_for(kind: Kind[Any]) -> Routes:
    routes = Routes(
        f"{kind.name}_definitions",
        __name__,
        description=f"The kind {kind.name}.",
        scopes=("chat", "deploy", "admin"),
    )
    dates = [(name, datetime | None, None) for name in ("date_created", "date_modified")]
    bases = (kind.body,) if kind.only_id else (kind.body, Identity)
    document = schemas.schema_for(_dataclass(f"{kind.body.__name__}Definition", dates, bases))
    (_add_single if kind.only_id else _add_collection)(routes, kind, document)

    @routes.on("GET", f"/versions/{kind.name}/<key>")
    @routes.query(Paging)
    @routes.lists(Snapshot)
    def history(paging: Paging, key: str) -> Listing[Snapshot]:
        """List its versions, newest first."""
        return site().definitions.versions(actor(), kind, key, paging.skip, paging.take)

    return routes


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
        """Replace it."""
        return site().definitions.replace(actor(), kind, only, json_body()).document()


def _add_collection(routes: Routes, kind: Kind[Any], document: Any) -> None:
    base = f"/{kind.name}s"
    hints = typing.get_type_hints(kind.body)
    filters = [
        (key, hints[name] | None if hints[name] in (bool, UUID, UUID | None) else str | None, None)
        for key, name in kind.filters.items()
    ]

    @routes.on("GET", base)
    @routes.query(_dataclass(f"{kind.body.__name__}Search", filters, (_Search,)))
    @routes.documents(200, listing_schema(document))
    def listing(search: _Search) -> Json:
        """List them by name."""
        wanted = {key: value for key in kind.filters if (value := getattr(search, key)) is not None}
        return listed(
            site().definitions.listing(actor(), kind, search.filter, wanted, search.skip, search.take)
        )

    @routes.on("POST", base)
    @routes.documents(201, {"type": "string", "format": "uuid"}, document)
    def create() -> ResponseReturnValue:
        """Create one, and return its id."""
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
        return site().definitions.get(actor(), kind, key).document()

    @routes.on("PUT", f"{base}/<key>")
    @routes.documents(200, body=document)
    def replace(key: str) -> ResponseReturnValue:
        """Replace one. What is omitted goes back to its default."""
        site().definitions.replace(actor(), kind, key, json_body())
        return "", 200

    deleted = 204 if kind.name == "agent" else 200  # As Umbraco.AI answers.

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
