"""A secret that stands for a user: an API token, a session, or a link that works once."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Annotated, Literal
from uuid import UUID

from marshmallow.validate import Length

from copydesk.accounts.actor import TokenScope
from copydesk.schemas import Restricts

TokenPurpose = Literal["api", "session", "sign-in", "reset"]


@dataclass(frozen=True, kw_only=True)
class NewToken:
    username: Annotated[str | None, "Whose it is. Only admins may name someone else."] = None
    name: Annotated[str, Length(max=100), "What it is for."] = ""
    scopes: Annotated[
        list[TokenScope] | None, Length(1, 20), Restricts, "Null means all that its user may do."
    ] = None
    expires_at: Annotated[
        datetime | None, Restricts, "Null means never. A time without a zone is in UTC."
    ] = None


@dataclass(frozen=True, kw_only=True)
class TokenView:
    id: UUID
    user_id: UUID
    username: str
    name: str
    scopes: list[TokenScope] | None
    expires_at: datetime | None
    created_at: Annotated[datetime | None, "Null if it is older than the keeping of this time."]
    last_used_at: Annotated[datetime | None, "Up to ten minutes behind."] = None


@dataclass(frozen=True, kw_only=True)
class Token(TokenView):
    purpose: TokenPurpose


@dataclass(frozen=True, kw_only=True)
class IssuedToken(TokenView):
    secret: Annotated[str, "Only its hash is kept, so it can never be shown again."] = field(repr=False)
