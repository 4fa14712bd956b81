"""What the pages of people share."""

import contextlib
from collections.abc import Iterator

from flask import Blueprint

from copydesk.accounts.actor import Actor
from copydesk.accounts.users import User
from copydesk.errors import CopydeskError, InvalidInput

pages = Blueprint("people", __name__)


@contextlib.contextmanager
def blaming(field: str, kind: type[CopydeskError], message: str | None = None) -> Iterator[None]:
    """Such an error is the fault of that field, and belongs beside it."""
    try:
        yield
    except kind as error:
        raise InvalidInput(error.message, errors={field: [message or error.message]}) from error


def is_freed(old: User, new: User) -> bool:
    """Whether leaving groups has opened the whole site to them, which an admin may not expect."""
    return old.role == new.role and Actor(old).reach().roots != ("/",) == Actor(new).reach().roots
