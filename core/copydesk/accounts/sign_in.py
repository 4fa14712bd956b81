"""The ways into a session, and out of it. A session is known by its key, which a cookie holds."""

from datetime import timedelta
from uuid import UUID

from copydesk.accounts import credentials
from copydesk.accounts.actor import Actor, Right
from copydesk.accounts.identity import identity_of
from copydesk.accounts.lookup import get_user
from copydesk.accounts.passwords import hash_password, password_matches
from copydesk.accounts.throttle import Guess
from copydesk.accounts.token import IssuedToken, TokenPurpose
from copydesk.accounts.users import NewPassword, User
from copydesk.audit import entries
from copydesk.errors import Conflict, Forbidden, InvalidInput, NotFound
from copydesk.storage import Database, UnitOfWork
from copydesk.values import now, storable

SESSION_LIFETIME = timedelta(days=30)
LINK_LIFETIME = timedelta(hours=24)


class SignIn:
    def __init__(self, database: Database) -> None:
        self._database = database

    def with_password(self, username: str, password: str, address: str) -> str | None:
        """The key of a new session, if they match. Raises `Throttled` after too many that did not."""
        username = username.strip()
        with self._database.write() as uow:
            guess = Guess(uow, username, address)
            user = uow.accounts.user_named(username)
            stored = uow.accounts.password_hash(user.id) if user else None
        if not (password_matches(stored, storable(password)) and user):
            return None
        with self._database.write() as uow:
            # While the hash was checked, an admin may have shut this user out.
            user = uow.accounts.user_known_as(user.id)
            if not (user and user.is_active and uow.accounts.password_hash(user.id) == stored):
                return None
            guess.was_right(uow)
            return _begin(uow, user)

    def with_link(self, secret: str) -> str | None:
        """The key of a new session. Works once."""
        with self._database.write() as uow:
            user = _use_up(uow, secret, "sign-in")
            return _begin(uow, user) if user else None

    def begin_session(self, actor: Actor) -> str:
        credentials.require_unlimited(actor)
        with self._database.write() as uow:
            return _begin(uow, get_user(uow, actor.id))

    def by_session(self, key: str) -> Actor | None:
        with self._database.read() as uow:
            found = credentials.recognise(uow, key, "session")
        return Actor(found[1]) if found else None

    def end_session(self, key: str) -> None:
        with self._database.write() as uow:
            _use_up(uow, key, "session")

    def change_password(self, actor: Actor, new: NewPassword, address: str) -> None:
        """The actor's own. It ends all their sessions."""
        credentials.require_unlimited(actor)
        with self._database.write() as uow:
            stored = uow.accounts.password_hash(actor.id)
            if not stored and identity_of(uow, actor.id):  # It would outlast their place at the provider.
                raise Forbidden("You sign in through the identity provider. For a password, ask an admin.")
            guess = Guess(uow, actor.user.username, address)  # An open browser is no licence to guess.
        if stored and not password_matches(stored, new.current_password):
            message = "That is not your current password. Type it again, or ask an admin for a reset link."
            raise InvalidInput(message, errors={"currentPassword": [message]})
        password_hash = hash_password(new.password)
        with self._database.write() as uow:
            if uow.accounts.password_hash(get_user(uow, actor.id).id) != stored:
                raise Conflict("The password was changed at the same moment. Sign in again.")
            guess.was_right(uow)
            credentials.replace_password(uow, actor.id, password_hash)
            uow.audit.save([entries.change(actor, "user.password", actor.id, username=actor.user.username)])

    def create_link(self, actor: Actor, key: str | UUID) -> IssuedToken:
        """For a link that signs a user in."""
        with self._database.write() as uow:
            return _issue_link(uow, actor, _linked_user(uow, actor, key), "sign-in")

    def create_reset_link(self, actor: Actor, key: str | UUID) -> IssuedToken:
        """For a link that lets a user choose a password. It replaces any earlier one."""
        with self._database.write() as uow:
            user = _linked_user(uow, actor, key)
            uow.accounts.remove_tokens(user.id, ["reset"])
            return _issue_link(uow, actor, user, "reset")

    def resetting(self, secret: str) -> User:
        """Whose reset link this is. Asking does not use it up, since chat programs preview links."""
        with self._database.read() as uow:
            if found := credentials.recognise(uow, secret, "reset"):
                return found[1]
        raise _dead_link()

    def reset_password(self, secret: str, new: NewPassword) -> str:
        """End the user's sessions, and return the key of a new one."""
        self.resetting(secret)  # A stranger must not be able to keep us hashing.
        password_hash = hash_password(new.password)
        with self._database.write() as uow:
            user = _use_up(uow, secret, "reset")
            if user is None:
                raise _dead_link()
            credentials.replace_password(uow, user.id, password_hash)
            uow.audit.save([entries.change(Actor(user), "user.reset", user.id, username=user.username)])
            return _begin(uow, user)


def _begin(uow: UnitOfWork, user: User) -> str:
    return credentials.issue(uow, user, "session", now() + SESSION_LIFETIME).secret


def _use_up(uow: UnitOfWork, secret: str, purpose: TokenPurpose) -> User | None:
    found = credentials.recognise(uow, secret, purpose)
    if found is None:
        return None
    # The user is locked before the token, as everywhere else.
    user = uow.accounts.user_known_as(found[1].id)
    return user if uow.accounts.remove_token(found[0].id) else None


def _linked_user(uow: UnitOfWork, actor: Actor, key: str | UUID) -> User:
    actor.require(Right.ADMINISTER)
    credentials.require_unlimited(actor)
    return get_user(uow, key)


def _issue_link(uow: UnitOfWork, actor: Actor, user: User, purpose: TokenPurpose) -> IssuedToken:
    uow.audit.save([entries.change(actor, "user.link", user.id, username=user.username, purpose=purpose)])
    return credentials.issue(uow, user, purpose, now() + LINK_LIFETIME)


def _dead_link() -> NotFound:
    return NotFound("That link has been used or has expired. Ask an admin for a new one.")
