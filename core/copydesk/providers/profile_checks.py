"""What a profile must satisfy among the others, to be saved or deleted."""

from collections.abc import Callable, Iterable
from uuid import UUID

from copydesk import schemas
from copydesk.definitions.lookup import find_record
from copydesk.definitions.store import Record, Search
from copydesk.errors import InUse
from copydesk.providers.choosing import preferred_profile
from copydesk.providers.profiles import PROFILE, Profile
from copydesk.storage import UnitOfWork

MAX_NAMED_USERS = 20


def check_fallbacks(uow: UnitOfWork, profile_id: UUID | None, profile: Profile) -> None:
    def body_of(key: UUID) -> Profile | None:
        record = find_record(uow, PROFILE, key)
        return PROFILE.definition(record).body if record else None

    if fault := fallback_fault(profile_id, profile, body_of):
        raise schemas.invalid("The profile", {"settings.fallbackProfileIds": [fault]})


def fallback_fault(
    profile_id: UUID | None, profile: Profile, body_of: Callable[[UUID], Profile | None]
) -> str | None:
    def bodies(ids: Iterable[UUID]) -> list[Profile]:
        return list(filter(None, map(body_of, ids)))

    ahead = set(profile.chat.fallback_profile_ids)
    if len(ahead) < len(profile.chat.fallback_profile_ids):
        return "Name each fallback once."
    if any(each.capability != "Chat" for each in bodies(ahead)):
        return "Only a Chat profile can be a fallback."
    seen: set[UUID] = set()
    while ahead and profile_id not in ahead:
        seen |= ahead
        ahead = {key for each in bodies(ahead) for key in each.chat.fallback_profile_ids} - seen
    return "Its fallbacks lead back to itself. Remove one of them." if ahead else None


def require_spare(uow: UnitOfWork, record: Record) -> None:
    """Nobody's work may move to another model, or be left without one, as a side effect of a deletion."""
    what = f"The profile {record.alias!r}"
    users = [user for user in uow.accounts.users_preferring(record.id) if preferred_profile(uow, user)]
    if users and record.owner_id:
        raise InUse(f"{what} is its owner's default. Choose another on the account page first.", [])
    if users:
        names = ", ".join(user.username for user in users[:MAX_NAMED_USERS])
        raise InUse(
            f"{what} is the default of {names}{' and others' * (len(users) > MAX_NAMED_USERS)}."
            " Have them choose another, or first set its openTo to admins.",
            [],
        )
    is_sites = record.owner_id is None and PROFILE.definition(record).body.capability == "Chat"
    if is_sites and uow.definitions.listing(Search(PROFILE.name, {"capability": "chat"}), 0, 0).total == 1:
        raise InUse(f"{what} is the site's last for chat. Add another first.", [])
