"""Puts anonymisation around a model, and shows admins what it does to a text."""

import functools
import threading
import time
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated
from uuid import UUID

from marshmallow.validate import Length

from copydesk import schemas
from copydesk.accounts.actor import Actor, Right
from copydesk.anonymising.echoes import Echoes, KeptEchoes
from copydesk.anonymising.settings import Anonymisation, strictest
from copydesk.config import Config
from copydesk.definitions.lookup import Sight, get_record
from copydesk.plugins.registry import Registry
from copydesk.policy import read_policy
from copydesk.providers.chat import ModelCall
from copydesk.providers.embedding import EmbeddingModel
from copydesk.providers.profiles import PROFILE
from copydesk.providers.provider import ChatModel, ModelSetup
from copydesk.storage import Database
from copydesk.vault import Vault

if TYPE_CHECKING:  # Their patterns are compiled only on a site that uses them.
    from copydesk.anonymising.lexicon import People
    from copydesk.anonymising.name_reader import NameReader
    from copydesk.anonymising.veil import Veils

MAX_SAMPLE_CHARACTERS = 20_000
_USERS_AT_ONCE = 500
_SECONDS_TO_KEEP_MANY_USERS = 60


@dataclass(frozen=True, kw_only=True)
class Sample:
    text: Annotated[str, Length(1, MAX_SAMPLE_CHARACTERS)]


@dataclass(frozen=True)
class HiddenValue:
    placeholder: str
    value: str


@dataclass(frozen=True, kw_only=True)
class Preview:
    text: Annotated[str, "As the model would see it."]
    hidden: list[HiddenValue]
    is_on: Annotated[bool, "If not, the model sees everything, and this shows what turning it on would do."]


class Anonymiser:
    def __init__(self, database: Database, registry: Registry, vault: Vault, config: Config) -> None:
        self._database = database
        self._registry = registry
        self._vault = vault
        self._config = config
        self._lock = threading.Lock()
        self._reader: NameReader | None = None
        self._kept_people: tuple[float, People] | None = None

    def around(
        self,
        model: ChatModel,
        wishes: Anonymisation,
        connection_id: UUID,
        window: int | None,
        user_id: UUID | None,
    ) -> ChatModel:
        from copydesk.anonymising.model import AnonymisedModel

        prepare = functools.partial(self.veils, wishes, connection_id)
        echoes = KeptEchoes(self._database, self._vault, user_id) if user_id else Echoes()
        return AnonymisedModel(model, prepare, echoes, window, images=wishes.send_images)

    def around_embeddings(
        self, model: EmbeddingModel, wishes: Anonymisation, connection_id: UUID
    ) -> EmbeddingModel:
        from copydesk.anonymising.embedding import AnonymisedEmbeddings

        return AnonymisedEmbeddings(model, functools.partial(self.veils, wishes, connection_id))

    def preview(self, actor: Actor, profile_key: str, sample: Sample) -> Preview:
        """By the profile as it is saved, and the policy. No chat model is called, and nothing is kept."""
        actor.require(Right.ADMINISTER)
        with self._database.read() as uow:
            record = get_record(uow, PROFILE, profile_key, Sight((None, actor.id), {}))
            profile, policy = PROFILE.definition(record).body, read_policy(uow)
        wishes, call = strictest([profile.chat.anonymise, policy.anonymise]), ModelCall()
        veil = self.veils(wishes or Anonymisation(), profile.connection_id, call)(call)
        return Preview(
            text=veil.hide_alone(sample.text),
            hidden=[HiddenValue(*pair) for pair in veil.placeholders.values.items()],
            is_on=wishes is not None,
        )

    def veils(self, wishes: Anonymisation, connection_id: UUID, call: ModelCall) -> "Veils":
        """Each connection has its own placeholders, so that one provider learns nothing of another's."""
        from copydesk.anonymising.veil import Rules, Veil

        rules = Rules(wishes, self._people(), self._vault.derive(f"placeholders for {connection_id}"))
        if wishes.find_names == "rules":
            return lambda call: Veil(rules)
        reader = self._name_reader()
        reader.prepare(call)
        return lambda call: Veil(rules, lambda text: reader.names_in(text, call))

    def close(self) -> None:
        if self._reader:
            self._reader.model.close()

    def _people(self) -> "People":
        from copydesk.anonymising.lexicon import People

        if (kept := self._kept_people) and time.monotonic() < kept[0]:
            return kept[1]
        with self._database.read() as uow:
            first = uow.accounts.users(0, _USERS_AT_ONCE)
            skips = range(_USERS_AT_ONCE, first.total, _USERS_AT_ONCE)
            pages = [first, *(uow.accounts.users(skip, _USERS_AT_ONCE) for skip in skips)]
        people = People(user for page in pages for user in page.items)
        self._kept_people = (time.monotonic() + _SECONDS_TO_KEEP_MANY_USERS, people) if skips else None
        return people

    def _name_reader(self) -> "NameReader":
        from copydesk.anonymising.name_reader import NameReader, unprotected

        with self._lock:
            if self._reader is None:
                provider_id, model_id = self._name_model()
                provider = self._registry.providers.get(provider_id)
                if provider is None or provider.find_names is None:
                    raise unprotected(f"No provider {provider_id!r} that finds names is installed.")
                setup = ModelSetup(
                    settings=schemas.load(provider.settings, {}, f"The provider {provider_id!r}"),
                    connection=provider_id,
                    cache=self._config.cache,
                    model_id=model_id,
                )
                self._reader = NameReader(provider.find_names(setup))
            return self._reader

    def _name_model(self) -> tuple[str, str]:
        """The setting is `PROVIDER:MODEL`, or a model of the embedded provider."""
        setting = self._config.name_model.strip() or "default"
        provider_id, colon, model_id = setting.partition(":")
        if colon and provider_id.lower() in self._registry.providers:
            return provider_id.lower(), model_id
        return "embedded", setting
