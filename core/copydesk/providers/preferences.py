"""A user's own choice of model."""

import dataclasses
from dataclasses import dataclass
from typing import Annotated
from uuid import UUID

from marshmallow.validate import Length

from copydesk.accounts.actor import Actor, Right
from copydesk.accounts.lookup import get_user
from copydesk.audit import entries
from copydesk.definitions.writing import take_turn
from copydesk.providers.choosing import choosable_profiles, preferred_profile, wanted_profile
from copydesk.storage import Database


@dataclass(frozen=True, kw_only=True)
class Preference:
    profile: Annotated[str | None, Length(1, 100), "An alias or id. Null follows the site's default."]


@dataclass(frozen=True, kw_only=True)
class Choice:
    """What may be said of a profile to anyone who may use it."""

    id: UUID
    alias: str
    name: str
    model_id: str
    personal: bool
    is_default: Annotated[bool, "Whether it is the one that the caller has chosen."]


class Preferences:
    def __init__(self, database: Database) -> None:
        self._database = database

    def choices(self, actor: Actor) -> list[Choice]:
        actor.require_scope("chat")
        with self._database.read() as uow:
            return [
                Choice(
                    id=each.id,
                    alias=each.alias,
                    name=each.name,
                    model_id=each.body.model.model_id,
                    personal=each.owner_id is not None,
                    is_default=each.id == actor.user.default_profile_id,
                )
                for each in choosable_profiles(uow, actor)
            ]

    def choose(self, actor: Actor, preference: Preference) -> Actor:
        """Return the actor as they now are. Runs that have been accepted keep their profile."""
        actor.require_scope()
        actor.require(Right.RUN)
        with self._database.write() as uow:
            take_turn(uow)  # Or the profile could be deleted meanwhile.
            profile = wanted_profile(uow, actor, preference.profile) if preference.profile else None
            user = dataclasses.replace(
                get_user(uow, actor.id), default_profile_id=profile.id if profile else None
            )
            if preferred_profile(uow, user) is None:  # The site's default, named by one who only follows it.
                user, profile = dataclasses.replace(user, default_profile_id=None), None
            uow.accounts.update_user(user)
            alias = profile.alias if profile else None
            uow.audit.save(
                [entries.change(actor, "user.profile", user.id, username=user.username, profile=alias)]
            )
        return dataclasses.replace(actor, user=user)
