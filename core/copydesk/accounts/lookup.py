"""Finding a user or a group by its id or name."""

from uuid import UUID

from copydesk.accounts.users import Group, User
from copydesk.errors import NotFound, with_command
from copydesk.storage import UnitOfWork


def get_user(uow: UnitOfWork, key: str | UUID) -> User:
    if user := uow.accounts.user_known_as(key):
        return user
    missing = NotFound(f"There is no user {str(key)[:200]!r}.", code="user_not_found")
    raise with_command(missing, "See `copydesk users list`.")


def get_group(uow: UnitOfWork, key: str | UUID) -> Group:
    if group := uow.accounts.group_known_as(key):
        return group
    missing = NotFound(f"There is no group {str(key)[:200]!r}.", code="group_not_found")
    raise with_command(missing, "See `copydesk groups list`.")
