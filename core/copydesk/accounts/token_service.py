"""Creating, listing and revoking API tokens."""

from datetime import UTC, datetime, timedelta
from uuid import UUID

from copydesk import schemas
from copydesk.accounts import credentials
from copydesk.accounts.actor import Actor, Right
from copydesk.accounts.lookup import get_user
from copydesk.accounts.token import IssuedToken, NewToken, Token, TokenView
from copydesk.accounts.users import User
from copydesk.audit import entries
from copydesk.errors import Forbidden, InvalidInput, NotFound
from copydesk.storage import Database, UnitOfWork
from copydesk.values import Listing, now

MAX_TOKENS = 1000
MAX_LIFETIME = timedelta(days=3660)
USE_NOTED_EVERY = timedelta(minutes=10)


class Tokens:
    """Users manage their own, and admins anyone's."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def holder(self, secret: str) -> Actor | None:
        with self._database.read() as uow:
            found = credentials.recognise(uow, secret, "api")
        if found is None:
            return None
        token, user = found
        if token.last_used_at is None or now() - token.last_used_at > USE_NOTED_EVERY:
            with self._database.write() as uow:
                uow.accounts.note_use(token.id, now())
        scopes = None if token.scopes is None else frozenset(token.scopes)
        return Actor(user, scopes, token.expires_at)

    def create(self, actor: Actor, new: NewToken) -> IssuedToken:
        expires_at = _expiry(new.expires_at) if new.expires_at else None
        scopes = None if new.scopes is None else sorted(set(new.scopes))
        with self._database.write() as uow:
            user = _owner(uow, actor, actor.id if new.username is None else new.username)
            _require_no_wider(actor, new, expires_at)
            if uow.accounts.api_tokens(user.id, 0, 0).total >= MAX_TOKENS:
                raise InvalidInput(f"A user may have {MAX_TOKENS:,} tokens. Revoke one first.")
            token = credentials.issue(uow, user, "api", expires_at, new.name, scopes)
            _audit(uow, actor, "token.create", token)
        return token

    def listing(
        self, actor: Actor, user: str | None = None, skip: int = 0, take: int | None = 100
    ) -> Listing[Token]:
        """One user's. Without one, all that the actor may manage."""
        actor.require_scope("admin")
        with self._database.read() as uow:
            everyones = user is None and actor.is_admin
            owner_id = None if everyones else _owner(uow, actor, user or actor.id).id
            return uow.accounts.api_tokens(owner_id, skip, take)

    def revoke(self, actor: Actor, token_id: UUID) -> None:
        actor.require_scope("admin")
        with self._database.write() as uow:
            token = uow.accounts.token_with_id(token_id)
            if not (token and token.purpose == "api" and (token.user_id == actor.id or actor.is_admin)):
                raise NotFound(f"There is no token {token_id}. List the tokens to find its id.")
            uow.accounts.remove_token(token.id)
            _audit(uow, actor, "token.revoke", token)


def _owner(uow: UnitOfWork, actor: Actor, key: str | UUID) -> User:
    if str(key).casefold() in (str(actor.id), actor.user.username.casefold()):
        return get_user(uow, actor.id)
    actor.require(Right.ADMINISTER)
    return get_user(uow, key)


def _expiry(wanted: datetime) -> datetime:
    wanted = wanted if wanted.tzinfo else wanted.replace(tzinfo=UTC)
    if not now() < wanted <= now() + MAX_LIFETIME:
        raise schemas.invalid("The token", {"expiresAt": ["Must be within the next ten years."]})
    return wanted.astimezone(UTC)


def _require_no_wider(actor: Actor, new: NewToken, expires_at: datetime | None) -> None:
    if actor.scopes is not None and not (new.scopes and actor.scopes.issuperset(new.scopes)):
        held = ", ".join(sorted(actor.scopes))
        raise Forbidden(f"A token cannot make a wider one. Give scopes from among its own: {held}.")
    if actor.expires_at and (expires_at is None or expires_at > actor.expires_at):
        latest = actor.expires_at.isoformat()
        raise Forbidden(f"A token cannot make one that outlives it. Give an expiresAt up to {latest}.")


def _audit(uow: UnitOfWork, actor: Actor, action: str, token: TokenView) -> None:
    shown = schemas.dump(token, TokenView)
    details = {key: shown[key] for key in ("username", "name", "scopes", "expiresAt")}
    uow.audit.save([entries.change(actor, action, token.id, **details)])
