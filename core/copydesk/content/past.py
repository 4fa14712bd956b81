"""A page's versions, as a person looks back on them."""

from dataclasses import dataclass
from uuid import UUID

from copydesk.content.items import Item, ItemVersion
from copydesk.errors import NotFound
from copydesk.storage import UnitOfWork
from copydesk.values import ABSENT, Fields, Listing, same


@dataclass(frozen=True)
class Step:
    """A version, and what it made of the one before."""

    saved: ItemVersion
    user_name: str | None
    """None if the user has been deleted."""
    changed_fields: list[str]
    moved_from: str | None


def version_of(uow: UnitOfWork, page: Item, number: int) -> ItemVersion:
    if not 1 <= number <= page.version:
        raise NotFound(f"{page.path} has no such version. Its latest is {page.version}.")
    return uow.content.at_versions({page.id: number})[page.id]


def steps(uow: UnitOfWork, item_id: UUID, skip: int, take: int) -> Listing[Step]:
    found = uow.content.versions(item_id, skip, take + 1)
    users = {user_id: uow.accounts.user(user_id) for user_id in {each.user_id for each in found.items}}

    def step(saved: ItemVersion, before: ItemVersion | None) -> Step:
        user = users[saved.user_id]
        return Step(
            saved,
            user.username if user else None,
            differing(before.fields, saved.fields) if before else [],
            before.path if before and before.path != saved.path else None,
        )

    return Listing(found.total, list(map(step, found.items[:take], [*found.items[1:], None])))


def differing(old: Fields, new: Fields) -> list[str]:
    return [name for name in new | old if not same(old.get(name, ABSENT), new.get(name, ABSENT))]
