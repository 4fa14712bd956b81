"""Which profile a run uses: the one that it names, else its agent's, else its user's, else the site's."""

from uuid import UUID

from copydesk.accounts.actor import Actor, Right
from copydesk.accounts.users import User
from copydesk.agents.agent import Agent
from copydesk.definitions.definition import Definition
from copydesk.definitions.lookup import Sight, find_record
from copydesk.definitions.store import Search
from copydesk.errors import Forbidden, InvalidInput, NotFound
from copydesk.providers.link import chat_profile
from copydesk.providers.profiles import PROFILE, Profile
from copydesk.storage import UnitOfWork
from copydesk.wording import suggestion

MAX_CHOICES = 1000


def choosable_profiles(uow: UnitOfWork, actor: Actor) -> list[Definition[Profile]]:
    """The chat profiles that the actor may name for any agent: their own, then the site's, each by name."""
    search = Search(PROFILE.name, {"capability": "chat"}, (actor.id, None))
    found = map(PROFILE.definition, uow.definitions.listing(search, 0, MAX_CHOICES).items)
    return sorted((each for each in found if may_choose(actor, each)), key=lambda each: each.owner_id is None)


def profile_for_run(
    uow: UnitOfWork, actor: Actor, agent: Agent | None = None, key: str | UUID | None = None
) -> Definition[Profile] | None:
    """The profile of a run that names `key`, or nothing. None if the site has no default either."""
    if key:
        return wanted_profile(uow, actor, key, agent)
    own_id = agent.profile_id if agent else None
    return (None if own_id else preferred_profile(uow, actor.user)) or chat_profile(uow, own_id)


def wanted_profile(
    uow: UnitOfWork, actor: Actor, key: str | UUID, agent: Agent | None = None
) -> Definition[Profile]:
    """By id or alias, the actor's own first. Naming what the agent would use anyway is always allowed."""
    record = find_record(uow, PROFILE, key, Sight((actor.id, None), {}))
    profile = PROFILE.definition(record) if record else None
    if profile and (may_choose(actor, profile) or _applies_anyway(uow, actor, profile.id, agent)):
        return profile
    if profile is None or (actor.is_member and profile.owner_id is None):  # Members do not see the site's.
        name = str(key)[:200]
        hint = suggestion(name, [each.alias for each in choosable_profiles(uow, actor)])
        raise NotFound(f"There is no profile {name!r}. {hint}", code="profile_not_found")
    if profile.body.capability != "Chat":
        message = f"The profile {profile.alias!r} is for {profile.body.capability}. Choose a Chat one."
        raise InvalidInput(message, errors={"profile": [message]})
    raise Forbidden(
        f"Only admins choose the profile {profile.alias!r}. Name another, or ask an admin to set its openTo."
    )


def preferred_profile(uow: UnitOfWork, user: User) -> Definition[Profile] | None:
    """The user's default, while they may still choose it. A narrow token does not change it."""
    record = user.default_profile_id and find_record(uow, PROFILE, user.default_profile_id)
    profile = PROFILE.definition(record) if record else None
    return profile if profile and may_choose(Actor(user), profile) else None


def may_choose(actor: Actor, profile: Definition[Profile]) -> bool:
    if profile.body.capability != "Chat" or not Actor(actor.user).decide(Right.RUN).allowed:
        return False
    if profile.owner_id:
        return profile.owner_id == actor.id
    open_to = profile.body.chat.open_to
    is_open = open_to == "everyone" or (open_to == "editors" and not actor.is_member)
    return is_open or actor.decide(Right.ADMINISTER).allowed


def _applies_anyway(uow: UnitOfWork, actor: Actor, profile_id: UUID, agent: Agent | None) -> bool:
    own_id = agent.profile_id if agent else None
    usual = (chat_profile(uow, own_id), None if own_id else preferred_profile(uow, actor.user))
    return any(each and each.id == profile_id for each in usual)
