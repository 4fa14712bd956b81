"""The history of a definition of any kind."""

from dataclasses import dataclass
from datetime import datetime
from typing import Annotated, Any
from uuid import UUID, uuid5

from flask.typing import ResponseReturnValue

from copydesk.definitions.comparison import Difference
from copydesk.definitions.definition import Definition, Kind
from copydesk.definitions.store import Snapshot
from copydesk.errors import NotFound
from copydesk.wording import suggestion
from copydesk_web.api.messages import compact_text
from copydesk_web.api.routing import Paging, Routes, is_for_umbraco
from copydesk_web.context import actor, site

routes = Routes("versions", __name__, description="The history of definitions.", scopes=("deploy", "admin"))

OF = "/versions/<kind>/<key>"


@dataclass(frozen=True, kw_only=True)
class Version:
    id: UUID
    entity_id: UUID
    version: int
    alias: str
    name: str
    date_created: datetime
    created_by_user_id: UUID
    created_by_user_name: str | None


@dataclass(frozen=True, kw_only=True)
class WholeVersion(Version):
    body: Annotated[dict[str, Any], "The kind's own fields. Secrets are masked."]


@dataclass(frozen=True, kw_only=True)
class History:
    total: int
    items: list[Version]
    current_version: int
    total_versions: Annotated[int, "`total`, as Umbraco.AI names it."]
    versions: Annotated[list[Version], "`items`, likewise."]


@dataclass(frozen=True, kw_only=True)
class Comparison:
    from_version: int
    to_version: int
    changes: list[Difference]


@routes.on("GET", OF)
@routes.query(Paging)
@routes.gives(History)
def history(paging: Paging, kind: str, key: str) -> History:
    """List a definition's versions, newest first."""
    of, definition = _find(kind, key)
    found = site().definitions.versions(actor(), of, definition.id, paging.skip, paging.take)
    items: list[Version] = [_version(definition, snapshot) for snapshot in found.items]
    return History(
        total=found.total,
        items=items,
        current_version=definition.version,
        total_versions=found.total,
        versions=items,
    )


@routes.on("GET", f"{OF}/<int:number>")
@routes.gives(WholeVersion)
def read(kind: str, key: str, number: int) -> WholeVersion:
    """Read one version."""
    of, definition = _find(kind, key)
    return _version(definition, site().definitions.version(actor(), of, definition.id, number))


@routes.on("GET", f"{OF}/<int:number>/compare/<int:other>")
@routes.gives(Comparison)
def compare(kind: str, key: str, number: int, other: int) -> Comparison:
    """List the fields in which two versions differ."""
    of, definition = _find(kind, key)
    changes = site().definitions.compare(actor(), of, definition.id, number, other)
    if is_for_umbraco():  # Its clients take only text.
        changes = [Difference(each.path, _shown(each.old_value), _shown(each.new_value)) for each in changes]
    return Comparison(from_version=number, to_version=other, changes=changes)


@routes.on("POST", f"{OF}/<int:number>/rollback")
@routes.documents(204)
def roll_back(kind: str, key: str, number: int) -> ResponseReturnValue:
    """Save an old version as the newest."""
    of = _kind(kind)
    site().definitions.roll_back(actor(), of, of.only_id or key, number)
    return "", 204


def _kind(name: str) -> Kind[Any]:
    known = site().registry.kinds
    if name.casefold() not in known:
        raise NotFound(f"There is no kind {name[:100]!r}. {suggestion(name[:100], known)}")
    return known[name.casefold()]


def _find(name: str, key: str) -> tuple[Kind[Any], Definition[Any]]:
    kind = _kind(name)
    return kind, site().definitions.get(actor(), kind, kind.only_id or key)


def _version(definition: Definition[Any], snapshot: Snapshot) -> WholeVersion:
    return WholeVersion(
        id=uuid5(definition.id, str(snapshot.version)),
        entity_id=definition.id,
        version=snapshot.version,
        alias=snapshot.alias,
        name=snapshot.name,
        date_created=snapshot.created_at,
        created_by_user_id=snapshot.user_id,
        created_by_user_name=snapshot.user_name,
        body=snapshot.body,
    )


def _shown(value: Any) -> str | None:
    return None if value is None else compact_text(value)
