"""Asking a connection whether it works, which models it offers, and to download another."""

import functools
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from uuid import uuid4

from copydesk import schemas
from copydesk.accounts.actor import Actor, Right
from copydesk.audit import entries
from copydesk.definitions.lookup import get_record, sight
from copydesk.definitions.store import Record
from copydesk.definitions.writing import next_record
from copydesk.errors import CopydeskError, Forbidden
from copydesk.plugins.registry import Registry
from copydesk.policy import Policy, read_policy
from copydesk.providers.connections import CONNECTION, Connection
from copydesk.providers.opening import open_connection
from copydesk.providers.profiles import ModelReference
from copydesk.providers.provider import ConnectionSetup, ModelSetup
from copydesk.providers.pulls import Pull, PullRequest
from copydesk.storage import Database
from copydesk.values import now
from copydesk.vault import Vault


@dataclass(frozen=True, kw_only=True)
class ConnectionTest:
    success: bool
    error_message: str | None = None


@dataclass(frozen=True, kw_only=True)
class OfferedModel:
    model: ModelReference
    name: str


class Probes:
    def __init__(self, database: Database, registry: Registry, vault: Vault, cache: Path) -> None:
        self._database = database
        self._registry = registry
        self._vault = vault
        self._cache = cache

    def test(self, actor: Actor, key: str) -> ConnectionTest:
        """A connection works if it lists its models, which costs nothing."""
        record, policy = self._read(actor, key)
        try:
            self._ask(record, policy)
        except CopydeskError as error:
            return ConnectionTest(success=False, error_message=error.message)
        return ConnectionTest(success=True)

    def models(self, actor: Actor, key: str) -> list[OfferedModel]:
        return self._ask(*self._read(actor, key))

    def models_of(self, actor: Actor, connection: Connection) -> list[OfferedModel]:
        """Of a connection that is not saved yet."""
        actor.require(Right.ADMINISTER)
        name, body = connection.provider_id, schemas.dump(connection)
        record = next_record(
            None,
            uuid4(),
            kind=CONNECTION.name,
            alias=name,
            name=name,
            modified_at=now(),
            body=body,
            secrets={},
            owner_id=None,
        )
        with self._database.read() as uow:
            policy = read_policy(uow)
        return self._ask(record, policy)

    def pull(self, actor: Actor, key: str, document: dict[str, Any]) -> Pull:
        """Check a `PullRequest` for the connection's server. `follow` then has the model downloaded."""
        record, policy = self._read(actor, key)
        request = schemas.load(PullRequest, document, "The pull")
        provider, settings = open_connection(record, policy, self._registry, self._vault)
        if provider.pull_model is None:
            raise CopydeskError(
                f"The provider {provider.id!r} cannot be asked to download a model. Add it on its server."
            )
        if request.names_a_registry:  # The server would go to that host, which no policy has allowed.
            actor.require(Right.ADMINISTER)
        setup = ModelSetup(
            settings=settings, connection=record.alias, model_id=request.model, cache=self._cache
        )
        entry = entries.change(actor, "connection.pull", record.id, alias=record.alias, model=request.model)
        return Pull(functools.partial(provider.pull_model, setup), entry, self._database)

    def _read(self, actor: Actor, key: str) -> tuple[Record, Policy]:
        with self._database.read() as uow:
            record, policy = get_record(uow, CONNECTION, key, sight(actor, CONNECTION)), read_policy(uow)
        # An admin may read anyone's connection, but not use their key.
        if record.owner_id not in (None, actor.id):
            raise Forbidden(f"The connection {record.alias!r} is someone else's own. Ask them to try it.")
        actor.require(Right.RUN if record.owner_id else Right.ADMINISTER)
        return record, policy

    def _ask(self, record: Record, policy: Policy) -> list[OfferedModel]:
        provider, settings = open_connection(record, policy, self._registry, self._vault)
        if provider.list_models is None:
            raise CopydeskError(
                f"The provider {provider.id!r} cannot be asked for its models."
                " To try the connection, run an agent that uses it."
            )
        setup = ConnectionSetup(settings=settings, connection=record.alias, cache=self._cache)
        return [
            OfferedModel(model=ModelReference(provider_id=provider.id, model_id=model_id), name=model_id)
            for model_id in sorted(set(provider.list_models(setup)))
        ]
