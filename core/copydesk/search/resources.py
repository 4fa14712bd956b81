"""The models and stores of search. Each is opened when it is first needed, and then kept."""

import functools
import threading
from typing import Any
from uuid import UUID

from copydesk import schemas
from copydesk.anonymising.service import Anonymiser
from copydesk.anonymising.settings import Anonymisation
from copydesk.audit.entries import AuditEntry, AuditStatus
from copydesk.config import Config
from copydesk.definitions.lookup import find_record, get_record
from copydesk.definitions.store import Record
from copydesk.errors import CopydeskError, ModelError
from copydesk.plugins.registry import Registry
from copydesk.policy import read_policy
from copydesk.providers.chat import Usage
from copydesk.providers.connections import CONNECTION
from copydesk.providers.embedding import Adopted, EmbeddingModel, RankingModel
from copydesk.providers.opening import open_connection
from copydesk.providers.profiles import PROFILE
from copydesk.providers.provider import ModelSetup, Provider
from copydesk.providers.throttle import Throttle, Throttles
from copydesk.search.embedder import Embedder
from copydesk.search.indexes import Recipe
from copydesk.search.vectors import SearchSetup, VectorStore
from copydesk.storage import Database
from copydesk.vault import Vault

_EMBEDDED = "embedded"
_NOBODY = UUID(int=0)


class Resources:
    def __init__(
        self, database: Database, registry: Registry, vault: Vault, config: Config, anonymiser: Anonymiser
    ) -> None:
        self._database = database
        self._registry = registry
        self._vault = vault
        self._config = config
        self._anonymiser = anonymiser
        self._throttles = Throttles(database)
        self._lock = threading.Lock()
        self._opening_store = threading.Lock()
        self._embedders: dict[tuple[Recipe, str], tuple[object, Embedder]] = {}
        self._stores: dict[str, VectorStore] = {}
        self._reranker: RankingModel | None = None
        self._calls: list[tuple[Recipe, int | None, float]] = []

    def embedder(self, recipe: Recipe) -> Embedder:
        """With the connection as it is now: its key may have been mended since."""
        provider, setup, throttle = self._setup(recipe)
        if provider.embed is None:
            raise _unavailable(
                f"The provider {provider.id!r} has no embedding models. Choose another connection."
            )
        key, hiding = (recipe, recipe.profile_id), self._hiding(provider)
        with self._lock:
            known = self._embedders.get(key)
            if known and known[0] == (setup, hiding):
                return known[1]
            made = provider.embed(setup)
            model = made if isinstance(made, EmbeddingModel) else Adopted(made)
            if hiding:
                model = self._anonymiser.around_embeddings(model, hiding, UUID(recipe.connection_id))
            embedder = Embedder(model, recipe.model_id, functools.partial(self._note_call, recipe), throttle)
            self._embedders[key] = (setup, hiding), embedder
        if known:
            known[1].model.close()
        return embedder

    def reranker(self, name: str) -> RankingModel:
        with self._lock:
            if self._reranker is None:
                provider, setup, _ = self._setup(Recipe(model_id=name))
                if provider.rank is None:
                    raise _unavailable(
                        f"The provider {provider.id!r} has no rerankers. Unset COPYDESK_RERANKER."
                    )
                self._reranker = provider.rank(setup)
            return self._reranker

    def store(self, url: str) -> VectorStore:
        with self._opening_store:
            if url not in self._stores:
                self._stores[url] = (
                    open_store(url, self._registry, self._config) if url else self._database.vectors()
                )
            return self._stores[url]

    def record_usage(self) -> None:
        """Calls are written down afterwards, so that no query waits for the database's writer."""
        with self._lock:
            calls, self._calls = self._calls, []
        if calls:
            with self._database.write() as uow:
                profile = functools.cache(lambda key: find_record(uow, PROFILE, UUID(key)))
                uow.usage.add(
                    [_entry(r, profile(r.profile_id), tokens, seconds) for r, tokens, seconds in calls]
                )

    def close(self) -> None:
        with self._lock:
            held: list[EmbeddingModel | RankingModel | VectorStore] = [*self._stores.values()]
            held += [embedder.model for _, embedder in self._embedders.values()]
            held += [self._reranker] if self._reranker else []
            self._stores, self._embedders, self._reranker = {}, {}, None
        for each in held:
            each.close()

    def _note_call(self, recipe: Recipe, tokens: int | None, seconds: float) -> None:
        if recipe.profile_id:
            with self._lock:
                self._calls.append((recipe, tokens, seconds))

    def _hiding(self, provider: Provider[Any]) -> Anonymisation | None:
        """Nothing is hidden from the embedded provider, which runs on this machine."""
        if provider.id == _EMBEDDED:
            return None
        with self._database.read() as uow:
            return read_policy(uow).anonymise

    def _setup(self, recipe: Recipe) -> tuple[Provider[Any], ModelSetup[Any], Throttle | None]:
        throttle = None
        if recipe.connection_id:
            with self._database.read() as uow:
                record, policy = get_record(uow, CONNECTION, UUID(recipe.connection_id)), read_policy(uow)
                throttle = self._throttles.of(uow, record)
            alias, (provider, settings) = (
                record.alias,
                open_connection(record, policy, self._registry, self._vault),
            )
        elif _EMBEDDED in self._registry.providers:
            alias, provider = _EMBEDDED, self._registry.providers[_EMBEDDED]
            settings = schemas.load(provider.settings, {}, "The embedded provider")
        else:
            raise _unavailable("The embedded provider is not installed. Set defaultEmbeddingProfileId.")
        return (
            provider,
            ModelSetup(
                settings=settings,
                connection=alias,
                cache=self._config.cache,
                model_id=recipe.model_id,
                dimensions=recipe.dimensions,
            ),
            throttle,
        )


def open_store(url: str, registry: Registry, config: Config) -> VectorStore:
    backends, scheme = registry.search_backends.values(), url.partition(":")[0].lower()
    for backend in backends:
        if scheme in backend.schemes:
            return backend.open(SearchSetup(url=url, key=config.search_key))
    known = " or ".join(f"{each}://" for backend in backends for each in backend.schemes)
    cure = f"Start it with {known}, or unset it." if known else "Install one, or unset it."
    raise CopydeskError(f"No plugin here opens COPYDESK_SEARCH_URL. {cure}")


def _entry(recipe: Recipe, record: Record | None, tokens: int | None, seconds: float) -> AuditEntry:
    profile = record and PROFILE.definition(record).body
    return AuditEntry(
        kind="model",
        action="model.embed",
        status=AuditStatus.FAILED if tokens is None else AuditStatus.SUCCEEDED,
        duration_ms=round(seconds * 1000),
        user_id=_NOBODY,
        user_name="(search)",
        feature_type="search",
        feature_id=_NOBODY,
        feature_alias="(search)",
        profile_id=UUID(recipe.profile_id),
        profile_alias=record.alias if record else "",
        provider_id=profile.model.provider_id if profile else "",
        model_id=recipe.model_id,
        input_tokens=tokens or 0,
        cost=profile.price.of(Usage(tokens or 0, 0)) if profile and profile.price else 0,
    )


def _unavailable(message: str) -> ModelError:
    return ModelError(message, code="unavailable")
