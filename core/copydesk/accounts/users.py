"""Users and groups."""

import enum
from dataclasses import dataclass, field
from typing import Annotated, Any, Literal
from uuid import UUID, uuid4

from marshmallow.validate import Length, Regexp

from copydesk.budgets.budget import Budget
from copydesk.schemas import Restricts

ADMIN = "admin"
"""The user that `init` makes, and as whom local commands act."""
DELETED_USERS = "user.deleted"
"""The outbox's topic for those whose files are still to be removed."""

Username = Annotated[str, Regexp(r"[\w.@+-]{1,100}\Z", error="Use up to 100 letters, digits and . _ - @ +")]
Password = Annotated[str, Length(10, 200)]
AuthorName = Annotated[str | None, Length(max=200), "The name that readers see."]


class Role(enum.StrEnum):
    ADMIN = "admin"
    EDITOR = "editor"
    VIEWER = "viewer"
    MEMBER = "member"
    """Has a private space and nothing else. Whoever registers themselves is one."""


@dataclass(frozen=True, kw_only=True)
class Group:
    id: UUID = field(default_factory=uuid4)
    alias: Annotated[str, Regexp(r"[\w.-]{1,100}\Z", error="Use up to 100 letters, digits and . _ -")]
    name: Annotated[str, Length(1, 255)]
    content_roots: Annotated[list[str], Length(max=100), Restricts, "The subtrees that members reach."] = (
        field(default_factory=list)
    )
    denied_rights: Annotated[list[Literal["run", "apply", "publish"]], Restricts] = field(
        default_factory=list
    )


@dataclass(frozen=True, kw_only=True)
class NewUser:
    """What an admin says of a user, to create one or to change one."""

    username: Username
    role: Role
    groups: Annotated[list[str], Length(max=100), Restricts, "Group aliases or ids."] = field(
        default_factory=list
    )
    password: Password | None = field(default=None, repr=False)
    author_name: AuthorName = None
    budget: Annotated[Budget | None, Restricts, "Null means the policy's."] = None
    is_active: bool = True

    @staticmethod
    def prepare(data: dict[str, Any]) -> dict[str, Any]:
        """A user is read with whole groups, and may be sent back so."""
        if not isinstance(groups := data.get("groups"), list):
            return data
        keys = [each.get("id") or each.get("alias") if isinstance(each, dict) else each for each in groups]
        return data | {"groups": keys}


@dataclass(frozen=True, kw_only=True)
class Registration:
    username: Username
    password: Password = field(repr=False)
    author_name: AuthorName = None


@dataclass(frozen=True, kw_only=True)
class Byline:
    author_name: AuthorName


@dataclass(frozen=True, kw_only=True)
class NewPassword:
    password: Password = field(repr=False)
    current_password: Annotated[str, "Needed if there is one."] = field(default="", repr=False)


@dataclass(frozen=True, kw_only=True)
class User:
    id: UUID
    username: str
    role: Role
    groups: list[Group]
    author_name: AuthorName = None
    budget: Annotated[Budget | None, "Null means the policy's."] = None
    is_active: bool = True
    default_profile_id: Annotated[UUID | None, "Their own choice. Null means the site's."] = None
