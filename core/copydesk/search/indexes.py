"""Which vector indexes a site has, and which it should have."""

import dataclasses
import json
from dataclasses import dataclass
from typing import Any

from copydesk.config import Config
from copydesk.definitions.lookup import get_record
from copydesk.errors import InvalidInput
from copydesk.providers.profiles import PROFILE, SETTINGS, SETTINGS_ID, EmbeddingSettings
from copydesk.storage import UnitOfWork

PROBLEM = "search-problem"
"""The memo of why vectors cannot be made now. Emptying it has the indexer try again at once."""
EDITION = "search-edition"
"""The memo that a rebuild changes."""
_INDEXES = "search-indexes"


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """All that an index's vectors depend on. If any of it changes, a new index is built."""

    connection_id: str = ""
    """Empty for the embedded model that needs no profile."""
    model_id: str = "default"
    dimensions: int | None = None
    search_url: str = ""
    edition: str = ""
    profile_id: str = dataclasses.field(default="", compare=False)
    """Whose bill it is."""


@dataclass(frozen=True, kw_only=True)
class Index:
    name: str
    recipe: Recipe
    dimensions: int
    baseline: float
    """The similarity that its model gives to texts that have nothing to do with each other."""


@dataclass(frozen=True, kw_only=True)
class Indexes:
    """Only the process that holds the indexer's lock changes them."""

    serving: Index | None = None
    building: Index | None = None
    retired: tuple[Index, ...] = ()
    """Still to be dropped."""

    @property
    def newest(self) -> Index | None:
        return self.building or self.serving

    def save(self, uow: UnitOfWork) -> None:
        uow.memos.set(_INDEXES, json.dumps(dataclasses.asdict(self)))


def read_indexes(uow: UnitOfWork) -> Indexes:
    stored = json.loads(uow.memos.get(_INDEXES) or "{}")
    roles: dict[str, Any] = {
        role: _index(stored[role]) for role in ("serving", "building") if stored.get(role)
    }
    return Indexes(**roles, retired=tuple(map(_index, stored.get("retired", ()))))


def _index(stored: dict[str, Any]) -> Index:
    return dataclasses.replace(Index(**stored), recipe=Recipe(**stored["recipe"]))


def uses_vectors(config: Config) -> bool:
    value = config.embeddings.strip().lower()
    if value not in ("", "on", "off"):
        raise InvalidInput(
            f"COPYDESK_EMBEDDINGS (or embeddings in copydesk.toml) must be on or off,"
            f" not {config.embeddings!r}. To choose a model, set the site's defaultEmbeddingProfileId."
        )
    return value != "off"


def wanted_recipe(uow: UnitOfWork, config: Config) -> Recipe | None:
    if not uses_vectors(config):
        return None
    recipe = Recipe(search_url=config.search_url, edition=uow.memos.get(EDITION) or "")
    profile_id = SETTINGS.definition(get_record(uow, SETTINGS, SETTINGS_ID)).body.default_embedding_profile_id
    if profile_id is None:
        return recipe
    profile = PROFILE.definition(get_record(uow, PROFILE, profile_id)).body
    return dataclasses.replace(
        recipe,
        connection_id=str(profile.connection_id),
        model_id=profile.model.model_id,
        dimensions=profile.settings.dimensions if isinstance(profile.settings, EmbeddingSettings) else None,
        profile_id=str(profile_id),
    )
