"""A connected source, as an admin defines it. Each site has its own, so it does not deploy."""

import dataclasses
import sys
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Annotated, Any

from marshmallow.validate import Length, Range

from copydesk import schemas
from copydesk.content.paths import subtree_path
from copydesk.definitions.definition import Definition, Kind
from copydesk.definitions.plugin_settings import completed_settings, secret_keys
from copydesk.definitions.store import Search
from copydesk.errors import InvalidInput
from copydesk.plugins.registry import Registry
from copydesk.wording import suggestion

if TYPE_CHECKING:
    from copydesk.storage import UnitOfWork

KNOWLEDGE_MINUTES = 5


@dataclass(frozen=True, kw_only=True)
class ConnectedSource:
    type: Annotated[str, Length(1, 100), schemas.Fixed, schemas.Filter("type")]
    root: Annotated[str, schemas.Fixed, "Where its pages go."] = "/"
    settings: Annotated[dict[str, Any], "As its type defines them."] = field(default_factory=dict)
    push_at_once: Annotated[bool, "If false, changes wait until someone pushes."] = True
    pull_minutes: Annotated[int | None, Range(1, 525_600), "How often the server pulls by itself."] = None
    is_active: bool = True


def _refine(source: ConnectedSource, registry: Registry) -> ConnectedSource:
    kind = registry.sources.get(source.type.casefold())
    if kind is None:
        fault = f"No plugin here offers it. {suggestion(source.type, registry.sources)}"
        raise schemas.invalid("The source", {"type": [fault]})
    try:
        root = subtree_path(source.root)
    except InvalidInput as error:
        raise schemas.invalid("The source", {"root": [error.message]}) from error
    return dataclasses.replace(
        source,
        root=root,
        settings=completed_settings(kind.settings, source.settings, "The source"),
        pull_minutes=source.pull_minutes or (KNOWLEDGE_MINUTES if kind.is_knowledge else None),
    )


def _secrets(source: ConnectedSource, registry: Registry) -> list[str]:
    kind = registry.sources.get(source.type.casefold())
    return secret_keys(kind.settings if kind else None, source.settings)


SOURCE = Kind(
    name="source",
    body=ConnectedSource,
    refine=_refine,
    secrets=_secrets,
    secrets_bound_to="url",
    admins_only=True,
    deploys=False,
)


def connected_sources(uow: "UnitOfWork") -> list[Definition[ConnectedSource]]:
    return [SOURCE.definition(r) for r in uow.definitions.listing(Search(SOURCE.name), 0, sys.maxsize).items]
