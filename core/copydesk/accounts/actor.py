"""Who is acting, and what they may do."""

import enum
from dataclasses import dataclass
from datetime import datetime
from typing import Literal
from uuid import UUID

from copydesk.accounts.users import Role, User
from copydesk.content.reach import KNOWLEDGE, SITE, Reach
from copydesk.errors import Forbidden

SpaceName = Literal["site", "private"]
ReadableSpace = Literal["site", "private", "knowledge"]

TokenScope = Literal["chat", "content", "review", "deploy", "metrics", "admin"]


class Right(enum.StrEnum):
    EDIT = "edit"
    RUN = "run"
    APPLY = "apply"
    PUBLISH = "publish"
    ADMINISTER = "administer"


_DEEDS: dict[Right, tuple[str, TokenScope]] = {
    Right.EDIT: ("change content", "content"),
    Right.RUN: ("run agents", "chat"),
    Right.APPLY: ("review changes", "review"),
    Right.PUBLISH: ("publish", "content"),
    Right.ADMINISTER: ("manage the site", "admin"),
}


@dataclass(frozen=True)
class Decision:
    allowed: bool
    reason: str


@dataclass(frozen=True)
class Actor:
    """The user on whose behalf something is done. Every service call takes one."""

    user: User
    scopes: frozenset[TokenScope] | None = None
    """Set if they came with a token that is narrowed to these."""
    expires_at: datetime | None = None
    """Set if it expires. They must then leave nothing behind that lets them in later."""

    @property
    def id(self) -> UUID:
        return self.user.id

    @property
    def is_admin(self) -> bool:
        return self.user.role is Role.ADMIN

    @property
    def is_member(self) -> bool:
        return self.user.role is Role.MEMBER

    @property
    def group_ids(self) -> list[UUID]:
        return [group.id for group in self.user.groups]

    @property
    def private_space(self) -> str:
        return f"user:{self.id}"

    def holds(self, *scopes: TokenScope) -> bool:
        """Whether their token allows any of these."""
        return self.scopes is None or not self.scopes.isdisjoint(scopes)

    def require_scope(self, *scopes: TokenScope) -> None:
        if not self.holds(*scopes):
            needed = f"the scope {' or '.join(scopes)}" if scopes else "no narrowing"
            raise Forbidden(f"This token is too narrow for that. Use one with {needed}.")

    def decide(self, right: Right) -> Decision:
        name, role = self.user.username, self.user.role
        deed, scope = _DEEDS[right]
        refusal = f"{name} may not {deed}"
        if not self.user.is_active:
            return Decision(False, f"{refusal}: the account is switched off. Ask an admin.")
        if not self.holds(scope):
            return Decision(False, f"{refusal} with this token. Use one with the scope {scope}.")
        if self.is_admin:
            return Decision(True, f"{name} is an admin.")
        if right is Right.ADMINISTER:
            return Decision(False, f"{refusal}. Ask an admin to do this.")
        if role is Role.VIEWER:
            return Decision(False, f"{refusal}: viewers only read. Ask an admin for the editor role.")
        for group in self.user.groups:
            if str(right) in group.denied_rights:
                return Decision(False, f"{refusal}: the group {group.alias!r} rules it out. Ask an admin.")
        return Decision(True, f"{name} is {'a member' if self.is_member else 'an editor'}.")

    def require(self, right: Right) -> None:
        decision = self.decide(right)
        if not decision.allowed:
            raise Forbidden(decision.reason)

    def reach(self, space: ReadableSpace = "site") -> Reach:
        """Their roots bound knowledge as they do the site."""
        if space == "private":
            return Reach(self.private_space)
        shared = KNOWLEDGE if space == "knowledge" else SITE
        if self.is_member:
            return Reach(shared, ())
        roots = () if self.is_admin else tuple(root for g in self.user.groups for root in g.content_roots)
        return Reach(shared, roots or ("/",))

    def reaches(self, space: str, path: str) -> bool:
        return space == self.private_space or (space == SITE and self.reach().covers(path))

    def require_path(self, space: str, path: str) -> None:
        if not self.reaches(space, path):
            roots = ", ".join(self.reach().roots) or "their private space"
            raise Forbidden(f"{self.user.username} may only work in {roots}. Ask an admin for wider access.")
