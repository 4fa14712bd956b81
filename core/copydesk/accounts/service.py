"""The services for users, groups, tokens and signing in, with short cuts to what setting up needs."""

from copydesk.accounts.actor import Actor
from copydesk.accounts.group_service import Groups
from copydesk.accounts.identity_service import Identities
from copydesk.accounts.sign_in import SignIn
from copydesk.accounts.token import NewToken
from copydesk.accounts.token_service import Tokens
from copydesk.accounts.user_service import Users
from copydesk.accounts.users import ADMIN
from copydesk.errors import NotFound
from copydesk.storage import Database


class Accounts:
    def __init__(self, database: Database) -> None:
        self._database = database
        self.users = Users(database)
        self.groups = Groups(database)
        self.tokens = Tokens(database)
        self.sign_in = SignIn(database)
        self.identities = Identities(database)

    def local_admin(self) -> Actor:
        """Whoever can open the home folder acts as `admin`."""
        with self._database.read() as uow:
            user = uow.accounts.user_named(ADMIN)
        if user is None:
            raise NotFound(f"The user {ADMIN!r} is missing. Run `copydesk init`.")
        return Actor(user)

    def has_password(self, actor: Actor) -> bool:
        with self._database.read() as uow:
            return uow.accounts.password_hash(actor.id) is not None

    def create_token(self, actor: Actor, username: str) -> str:
        """The secret of a token without limits."""
        return self.tokens.create(actor, NewToken(username=username)).secret

    def create_sign_in_link(self, actor: Actor, username: str) -> str:
        return self.sign_in.create_link(actor, username).secret
