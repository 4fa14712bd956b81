"""Puts anonymisation around a model."""

from uuid import UUID

from copydesk.anonymising.settings import Anonymisation
from copydesk.config import Config
from copydesk.errors import ModelError
from copydesk.plugins.registry import Registry
from copydesk.providers.provider import ChatModel
from copydesk.storage import Database
from copydesk.vault import Vault


class Anonymiser:
    def __init__(self, database: Database, registry: Registry, vault: Vault, config: Config) -> None:
        self._database = database
        self._registry = registry
        self._vault = vault
        self._config = config

    def around(
        self, model: ChatModel, wishes: Anonymisation, connection_id: UUID, window: int | None
    ) -> ChatModel:
        raise ModelError("Nothing can be hidden from this model, so it is not called.", code="unavailable")

    def close(self) -> None:
        pass
