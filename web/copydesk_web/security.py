"""Who a request comes from. Every route needs a user unless it is marked `public`."""

import ipaddress
from collections.abc import Callable
from datetime import timedelta
from typing import Any, TypeVar
from urllib.parse import urlsplit

import flask_login
from flask import Flask, Response, current_app, g, request, session
from flask_wtf import CSRFProtect
from werkzeug.exceptions import Unauthorized

from copydesk.accounts.actor import Actor
from copydesk.errors import Forbidden
from copydesk.site import Site
from copydesk_web.context import site

View = TypeVar("View", bound=Callable[..., Any])

_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self';"
    " connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


class _SignedIn(flask_login.UserMixin):  # type: ignore[misc]
    def __init__(self, actor: Actor, key: str) -> None:
        self.actor = actor
        self.id = key


def public(view: View) -> View:
    view.is_public = True  # type: ignore[attr-defined]
    return view


def protect(app: Flask, served: Site) -> None:
    app.config.update(
        SECRET_KEY=served.vault.derive("cookies"),
        # Cookies ignore ports, so two sites on one machine need two names.
        SESSION_COOKIE_NAME=f"copydesk_{served.vault.derive('cookie name').hex()[:8]}",
        SESSION_COOKIE_SAMESITE="Lax",
        PERMANENT_SESSION_LIFETIME=timedelta(days=30),
        SESSION_REFRESH_EACH_REQUEST=False,
        WTF_CSRF_CHECK_DEFAULT=False,  # A token is never sent by accident, so only cookies need the check.
        WTF_CSRF_TIME_LIMIT=None,
    )
    CSRFProtect(app)
    flask_login.LoginManager(app).user_loader(_load_user)
    app.before_request(_identify)
    app.after_request(_add_headers)


def sign_in(actor: Actor) -> None:
    session.clear()
    session.permanent = True
    flask_login.login_user(_SignedIn(actor, site().accounts.session_key(actor)))


def sign_out() -> None:
    flask_login.logout_user()
    session.clear()


def _load_user(key: str) -> _SignedIn | None:
    actor = site().accounts.by_session_key(key)
    return _SignedIn(actor, key) if actor else None


def _identify() -> None:
    g.actor = None
    if request.endpoint in (None, "static", "health"):
        return
    is_public = getattr(current_app.view_functions[request.endpoint], "is_public", False)
    credentials = request.authorization
    if credentials and credentials.type == "bearer" and not is_public:
        g.actor = site().accounts.by_token(credentials.token or "")
        if g.actor and request.endpoint != "openapi":
            g.actor.require_scope(*getattr(current_app.blueprints.get(request.blueprint or ""), "scopes", ()))
    elif is_public or flask_login.current_user.is_authenticated:
        _check_host()
        current_app.extensions["csrf"].protect()
        g.actor = getattr(flask_login.current_user, "actor", None)
    if g.actor is None and not is_public:
        raise Unauthorized("Send a token from `copydesk token create` as `Authorization: Bearer TOKEN`.")


def _check_host() -> None:
    """Another site could point a name of its own at this server. An address cannot be pointed anywhere."""
    name, config = urlsplit(f"//{request.host}").hostname or "", site().config
    try:
        ipaddress.ip_address(name)
    except ValueError:
        if name not in ("localhost", config.host.lower(), *config.allowed_hosts):
            raise Forbidden(f"This site is not served as {name!r}. Add that to allowed_hosts.") from None


def _add_headers(response: Response) -> Response:
    for name, value in _HEADERS.items():
        response.headers.setdefault(name, value)
    return response
