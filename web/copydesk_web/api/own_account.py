"""What every user may do to their own account."""

import typing
from dataclasses import dataclass
from typing import Annotated
from uuid import UUID

from flask.typing import ResponseReturnValue

from copydesk.accounts.actor import TokenScope
from copydesk.accounts.token import IssuedToken, NewToken, Token, TokenView
from copydesk.accounts.users import Byline, NewPassword, User
from copydesk.providers.preferences import Choice, Preference, Preferences
from copydesk.values import Listing
from copydesk_web import security
from copydesk_web.api.routing import Paging, Routes
from copydesk_web.context import actor, site

routes = Routes(
    "own_account",
    __name__,
    description="The caller's account, and tokens.",
    scopes=typing.get_args(TokenScope),
)


@dataclass(frozen=True, kw_only=True)
class _TokenSearch(Paging):
    username: Annotated[str | None, "Only this user's. Without it, an admin gets everyone's."] = None


@routes.on("GET", "/me")
@routes.gives(User)
def me() -> User:
    """Read the caller."""
    return actor().user


@routes.on("PUT", "/me")
@routes.body(Byline)
@routes.gives(User)
def set_byline(byline: Byline) -> User:
    """Set the caller's author name."""
    return site().accounts.users.set_byline(actor(), byline)


@routes.on("PUT", "/me/password")
@routes.body(NewPassword)
@routes.documents(204)
def change_password(new: NewPassword) -> ResponseReturnValue:
    """Change the caller's password, which ends their other sessions."""
    site().accounts.sign_in.change_password(actor(), new, security.client_address())
    security.renew_session()
    return "", 204


@routes.on("GET", "/me/profiles")
@routes.query(Paging)
@routes.lists(Choice)
def profile_choices(paging: Paging) -> Listing[Choice]:
    """List the chat profiles that the caller may name in a run, or make their default."""
    choices = Preferences(site().database).choices(actor())
    return Listing(len(choices), choices[paging.skip : paging.skip + paging.take])


@routes.on("PUT", "/me/profile")
@routes.body(Preference)
@routes.gives(User)
def set_default_profile(preference: Preference) -> User:
    """Choose the profile for the caller's runs of agents that have none of their own."""
    return Preferences(site().database).choose(actor(), preference).user


@routes.on("GET", "/tokens")
@routes.query(_TokenSearch)
@routes.lists(TokenView)
def tokens(search: _TokenSearch) -> Listing[Token]:
    """List tokens, without their secrets."""
    return site().accounts.tokens.listing(actor(), search.username, search.skip, search.take)


@routes.on("POST", "/tokens")
@routes.body(NewToken)
@routes.gives(IssuedToken, 201)
def create_token(new: NewToken) -> IssuedToken:
    """Create a token, no wider and no longer-lived than the caller's."""
    return site().accounts.tokens.create(actor(), new)


@routes.on("DELETE", "/tokens/<uuid:token_id>")
@routes.documents(204)
def revoke_token(token_id: UUID) -> ResponseReturnValue:
    """Revoke a token."""
    site().accounts.tokens.revoke(actor(), token_id)
    return "", 204
