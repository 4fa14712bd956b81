"""Users and groups."""

import enum
from dataclasses import dataclass, field
from typing import Annotated, Literal
from uuid import UUID, uuid4

from marshmallow.validate import Length, Regexp

from copydesk.budgets.budget import Budget

Password = Annotated[str | None, Length(10, 200)]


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
    content_roots: Annotated[list[str], Length(max=100), "The subtrees that members reach."] = field(
        default_factory=list
    )
    denied_rights: list[Literal["run", "apply"]] = field(default_factory=list)


@dataclass(frozen=True, kw_only=True)
class NewUser:
    username: Annotated[
        str, Regexp(r"[\w.@+-]{1,100}\Z", error="Use up to 100 letters, digits and . _ - @ +")
    ]
    role: Role
    groups: Annotated[list[str], Length(max=100), "Group aliases."] = field(default_factory=list)
    password: Password = field(default=None, repr=False)


@dataclass(frozen=True, kw_only=True)
class User:
    id: UUID
    username: str
    role: Role
    groups: list[Group]
    budget: Annotated[Budget | None, "Null means the policy's."] = None
    is_active: bool = True
