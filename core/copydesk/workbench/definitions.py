"""The definitions that a user may read or change. Each is the JSON that the API gives for it."""

import sys
from collections.abc import Mapping
from typing import Any

from copydesk.accounts.actor import Actor
from copydesk.definitions.definition import Kind
from copydesk.definitions.lookup import sight
from copydesk.definitions.service import Definitions
from copydesk.definitions.store import Search
from copydesk.errors import NotFound
from copydesk.plugins.registry import Registry
from copydesk.storage import Database

Json = dict[str, Any]


class Catalog:
    """Definitions by the name of their kind, such as `agent`, with the user's rights. Secrets are masked."""

    def __init__(self, database: Database, registry: Registry, service: Definitions, actor: Actor) -> None:
        self._database = database
        self._registry = registry
        self._service = service
        self._actor = actor

    def find(self, kind: str, key: str) -> Json | None:
        """By its alias or id."""
        found = self._service.find(self._actor, self._kind(kind), key)
        return found.document() if found else None

    def all(self, kind: str) -> list[Json]:
        """Ordered by name."""
        known = self._kind(kind)
        within = sight(self._actor, known)
        with self._database.read() as uow:
            found = uow.definitions.listing(Search(known.name, within.keys, within.owners), 0, sys.maxsize)
        return [known.definition(record).document() for record in found.items]

    def save(self, kind: str, document: Mapping[str, Any]) -> Json:
        """Create one, or replace the one that has its alias. It takes an admin."""
        known, alias = self._kind(kind), str(document.get("alias"))
        if self._service.find(self._actor, known, alias):
            return self._service.replace(self._actor, known, alias, dict(document)).document()
        return self._service.create(self._actor, known, dict(document)).document()

    def _kind(self, name: str) -> Kind[Any]:
        if name not in self._registry.kinds:
            raise NotFound(f"There is no kind of definition named {name!r}.")
        return self._registry.kinds[name]
