"""Registering, signing in and signing out, for clients that keep a cookie."""

from dataclasses import dataclass, field
from typing import Annotated, Any

from flask.typing import ResponseReturnValue
from flask_wtf.csrf import generate_csrf
from werkzeug.exceptions import Unauthorized

from copydesk.accounts.users import Registration, User
from copydesk_web import security
from copydesk_web.api.routing import Decorator, Routes
from copydesk_web.context import actor, site

routes = Routes("sessions", __name__, description="Sessions, kept in a cookie.", scopes=())
_needs_no_token: Decorator[Any] = routes.doc(security=[])


@dataclass(frozen=True, kw_only=True)
class Credentials:
    username: str
    password: str = field(repr=False)


@dataclass(frozen=True)
class Session:
    user: User
    csrf_token: Annotated[str, "Send it as `X-CSRFToken` with each request that writes."]


@routes.on("POST", "/register")
@_needs_no_token
@routes.body(Registration)
@routes.gives(Session, 201)
@security.public
def register(registration: Registration) -> Session:
    """Become a member and sign in, if the site's policy allows it."""
    member = site().accounts.users.register(registration, security.client_address())
    return _admit(site().accounts.sign_in.begin_session(member))


@routes.on("POST", "/sign-in")
@_needs_no_token
@routes.body(Credentials)
@routes.gives(Session)
@security.public
def sign_in(given: Credentials) -> Session:
    """Begin a session."""
    key = site().accounts.sign_in.with_password(given.username, given.password, security.client_address())
    if key is None:
        raise Unauthorized("That username and password do not match.")
    return _admit(key)


@routes.on("POST", "/sign-out")
@routes.documents(204)
def sign_out() -> ResponseReturnValue:
    """End the session."""
    security.sign_out()
    return "", 204


def _admit(key: str) -> Session:
    security.sign_in(key)
    return Session(actor().user, generate_csrf())
