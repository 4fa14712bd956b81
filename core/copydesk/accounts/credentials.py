"""Issuing, recognising and ending what lets a user in, within the caller's transaction."""

import hashlib
import secrets
from datetime import datetime, timedelta
from uuid import UUID, uuid4

from copydesk.accounts.actor import Actor, TokenScope
from copydesk.accounts.token import IssuedToken, Token, TokenPurpose, TokenView
from copydesk.accounts.users import User
from copydesk.errors import Forbidden, InvalidInput
from copydesk.storage import UnitOfWork
from copydesk.values import now

# Long enough for whoever wonders why a token has stopped working to find it in the list.
EXPIRED_KEPT_FOR = timedelta(days=7)


def issue(
    uow: UnitOfWork,
    user: User,
    purpose: TokenPurpose,
    expires_at: datetime | None,
    name: str = "",
    scopes: list[TokenScope] | None = None,
) -> IssuedToken:
    if not user.is_active:
        raise InvalidInput(f"The user {user.username!r} is switched off. Switch them on first.")
    secret = f"cd_{secrets.token_urlsafe(32)}"
    view = TokenView(
        id=uuid4(),
        user_id=user.id,
        username=user.username,
        name=name,
        scopes=scopes,
        expires_at=expires_at,
        created_at=now(),
    )
    uow.accounts.add_token(Token(**vars(view), purpose=purpose), digest(secret))
    uow.accounts.sweep_tokens(now() - EXPIRED_KEPT_FOR)
    return IssuedToken(**vars(view), secret=secret)


def recognise(uow: UnitOfWork, secret: str, purpose: TokenPurpose) -> tuple[Token, User] | None:
    """The token and its user, if it is meant for this, has not expired, and the user is switched on."""
    token = uow.accounts.token(digest(secret))
    if token is None or token.purpose != purpose or (token.expires_at and token.expires_at <= now()):
        return None
    user = uow.accounts.user(token.user_id)
    return (token, user) if user and user.is_active else None


def end_sessions(uow: UnitOfWork, user_id: UUID) -> None:
    """And the links that could begin new ones."""
    uow.accounts.remove_tokens(user_id, ("session", "sign-in", "reset"))


def replace_password(uow: UnitOfWork, user_id: UUID, password_hash: str | None) -> None:
    uow.accounts.set_password_hash(user_id, password_hash)
    end_sessions(uow, user_id)


def require_unlimited(actor: Actor) -> None:
    """A password or a link leads to a session, which would escape the limits of the actor's token."""
    if actor.scopes is not None or actor.expires_at:
        raise Forbidden(
            "A token that is narrowed or expires cannot set passwords or make links."
            " Sign in, or use a token without limits."
        )


def digest(secret: str) -> str:
    # Tokens are 256 random bits, so a fast hash is as good as a slow one.
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
