"""What a plugin declares to add a kind of definition."""

from dataclasses import dataclass
from typing import Generic

from copydesk.definitions.definition import Body
from copydesk.schemas import RefersTo


@dataclass(frozen=True, kw_only=True)
class DefinitionKind(Generic[Body]):
    """A kind of definition. It gets storage, history, routes, "used by" and deploy.

        TERM = DefinitionKind(name="term", body=Term)

    Give a default to each field that a later release adds, or what is stored can no longer be read.
    """

    name: str
    """Up to 40 small letters, digits and hyphens, in the singular. Its routes add an `s`."""
    body: type[Body]
    """A dataclass for its fields, beside the id, alias and name that all definitions have."""
    admins_only: bool = False
    """Whether reading needs an admin, as changing always does. Members never read it."""


def refers_to(kind: str) -> object:
    """Mark a field of a `DefinitionKind`'s body as the id of another definition, or a list of such ids.

        profile_id: Annotated[UUID | None, refers_to("profile")] = None

    That one must exist, and cannot be deleted while it is referred to. A deploy takes it along.
    """
    return RefersTo(kind, checked=kind != "group")  # A group is no definition.
