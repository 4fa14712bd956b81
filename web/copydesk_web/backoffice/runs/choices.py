"""What the lists here can be filtered by."""

from collections.abc import Iterable
from typing import TypeVar
from uuid import UUID

from copydesk.agents.agent import AGENT
from copydesk.definitions.references import as_id
from copydesk.errors import NotFound
from copydesk_web.backoffice.pages import may, query
from copydesk_web.context import actor, site

T = TypeVar("T", bound=str)

MAX_CHOICES = 300


def chosen(name: str, among: Iterable[T]) -> T | None:
    return next((each for each in among if each == query(name)), None)


def chosen_id(name: str) -> UUID | None:
    """Text that is no id matches nothing, rather than everything."""
    return (as_id(query(name)) or UUID(int=2**128 - 1)) if query(name) else None


def agent_names() -> dict[UUID, str]:
    agents = site().definitions.listing(actor(), AGENT, take=MAX_CHOICES).items
    return {UUID(each["id"]): each["name"] for each in agents}


def usernames(needed: Iterable[UUID | None], offered: int = MAX_CHOICES) -> dict[UUID, str]:
    """The first users by name and the needed ones, as far as the actor may know them."""
    if not may("administer"):
        return {actor().id: actor().user.username}
    users = site().accounts.users
    names = {user.id: user.username for user in users.listing(actor(), take=offered).items}
    for user_id in {*filter(None, needed)} - names.keys():
        try:
            names[user_id] = users.get(actor(), user_id).username
        except NotFound:
            names[user_id] = "A deleted user"
    return names
