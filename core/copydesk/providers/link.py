"""From a profile to a model that can be called."""

import threading
from pathlib import Path
from uuid import UUID

from copydesk import schemas
from copydesk.definitions.lookup import get_record
from copydesk.definitions.secrets import revealed_settings
from copydesk.errors import ModelError
from copydesk.plugins.registry import Registry
from copydesk.providers.chat import ModelCall
from copydesk.providers.connections import CONNECTION
from copydesk.providers.profiles import PROFILE, SETTINGS, SETTINGS_ID, ChatSettings
from copydesk.providers.provider import ChatModel, ModelSetup
from copydesk.storage import Database
from copydesk.vault import Vault
from copydesk.wording import suggestion


class ModelLink:
    """A profile's model and settings, shared by the steps of one run."""

    def __init__(self, profile: str, model: ChatModel, settings: ChatSettings) -> None:
        self.profile = profile
        self.model = model
        self.settings = settings
        self._lock = threading.Lock()
        self._prepared = False
        self._failure: ModelError | None = None

    def prepared(self, call: ModelCall) -> ChatModel:
        """The first step to ask does the slow set-up. If it fails, it is not tried for each step again."""
        with self._lock:
            if self._failure:
                raise self._failure
            if not self._prepared:
                try:
                    self.model.prepare(call)
                except ModelError as error:
                    self._failure = error
                    raise
                self._prepared = True
        return self.model


class Models:
    def __init__(self, database: Database, registry: Registry, vault: Vault, cache: Path) -> None:
        self._database = database
        self._registry = registry
        self._vault = vault
        self._cache = cache

    def link(self, profile_id: UUID | None) -> ModelLink:
        """Without an id, the default chat profile."""
        with self._database.read() as uow:
            defaults = SETTINGS.definition(get_record(uow, SETTINGS, SETTINGS_ID)).body
            profile_id = profile_id or defaults.default_chat_profile_id
            if profile_id is None:
                raise _unavailable("No model is chosen. Set the agent's profileId, or defaultChatProfileId.")
            profile = PROFILE.definition(get_record(uow, PROFILE, profile_id))
            record = get_record(uow, CONNECTION, profile.body.connection_id)
        connection = CONNECTION.definition(record).body
        if profile.body.capability != "Chat":
            raise _unavailable(
                f"The profile {profile.alias!r} is for {profile.body.capability}. Choose a Chat one."
            )
        if not connection.is_active:
            raise _unavailable(f"The connection {record.alias!r} is switched off. Set its isActive.")
        provider = self._registry.providers.get(connection.provider_id.casefold())
        if provider is None:
            raise _unavailable(
                f"The connection {record.alias!r} needs the provider {connection.provider_id!r}, which no"
                f" plugin here offers. {suggestion(connection.provider_id, self._registry.providers)}"
            )
        chat = profile.body.settings if isinstance(profile.body.settings, ChatSettings) else ChatSettings()
        revealed = revealed_settings(self._vault, record)
        setup = ModelSetup(
            settings=schemas.load(provider.settings, revealed, f"The connection {record.alias!r}"),
            connection=record.alias,
            model_id=profile.body.model.model_id,
            window=chat.context_window,
            cache=self._cache,
        )
        return ModelLink(profile.alias, provider.connect(setup), chat)


def _unavailable(message: str) -> ModelError:
    return ModelError(message, code="unavailable")
