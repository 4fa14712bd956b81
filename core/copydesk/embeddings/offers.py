"""The embedding models that somebody may use."""

from dataclasses import dataclass

from copydesk.accounts.actor import Actor, Right
from copydesk.config import Config
from copydesk.definitions.definition import Definition
from copydesk.definitions.lookup import get_record
from copydesk.definitions.store import Search
from copydesk.providers.profiles import PROFILE, SETTINGS, SETTINGS_ID, EmbeddingSettings, Profile
from copydesk.search.indexes import Recipe, uses_vectors
from copydesk.storage import UnitOfWork

DEFAULT = "default-embedding"
"""Names whichever model the site searches with."""
MAX_OFFERS = 1000


@dataclass(frozen=True)
class Offer:
    id: str
    profile: Definition[Profile] | None
    """None for the built-in model."""

    @property
    def other_names(self) -> tuple[str, ...]:
        return (self.profile.alias, self.profile.body.model.model_id) if self.profile else ()

    @property
    def recipe(self) -> Recipe:
        if self.profile is None:
            return Recipe()
        body = self.profile.body
        return Recipe(
            connection_id=str(body.connection_id),
            model_id=body.model.model_id,
            dimensions=body.settings.dimensions if isinstance(body.settings, EmbeddingSettings) else None,
            profile_id=str(self.profile.id),
        )


def offers(uow: UnitOfWork, actor: Actor, config: Config) -> list[Offer]:
    """The site's default and the actor's own. For an admin, the site's other profiles too."""
    if not actor.decide(Right.RUN).allowed:
        return []
    default_id = SETTINGS.definition(get_record(uow, SETTINGS, SETTINGS_ID)).body.default_embedding_profile_id
    default = PROFILE.definition(get_record(uow, PROFILE, default_id)) if default_id else None
    owners = (actor.id, None) if actor.decide(Right.ADMINISTER).allowed else (actor.id,)
    found = uow.definitions.listing(Search(PROFILE.name, {"capability": "embedding"}, owners), 0, MAX_OFFERS)
    own_first = sorted(found.items, key=lambda record: record.owner_id is None)
    chosen = [Offer(record.alias, PROFILE.definition(record)) for record in own_first]
    return [Offer(DEFAULT, default), *chosen] if default or uses_vectors(config) else chosen
