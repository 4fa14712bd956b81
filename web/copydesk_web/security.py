"""Who a request comes from. Every route needs a user unless it is marked `public` or `anonymous`."""

import ipaddress
from collections.abc import Callable
from typing import Any, TypeVar

import flask_login
from flask import Flask, Response, current_app, g, request, session
from flask_wtf import CSRFProtect
from werkzeug.exceptions import Unauthorized

from copydesk.accounts.actor import Actor
from copydesk.accounts.sign_in import SESSION_LIFETIME
from copydesk.errors import Forbidden
from copydesk.policy import read_policy
from copydesk.public_address import name_of, own_names
from copydesk.site import Site
from copydesk_web import proxies
from copydesk_web.context import actor, site
from copydesk_web.cookies import Sessions

View = TypeVar("View", bound=Callable[..., Any])

_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self';"
    " connect-src 'self'; manifest-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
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


def anonymous(view: View) -> View:
    """For a view that only reads, and answers everyone alike. No token, cookie or Host is looked at."""
    view.is_anonymous = True  # type: ignore[attr-defined]
    return view


def is_anonymous() -> bool:
    return _is_marked("is_anonymous")


def for_readers(view: View) -> View:
    """For a view of what users share. While the policy has `publicSharing`, `actor()` may be None there."""
    view.is_for_readers = True  # type: ignore[attr-defined]
    return view


def _admits_visitors() -> bool:
    if request.method not in ("GET", "HEAD") or not _is_marked("is_for_readers"):
        return False
    with site().database.read() as uow:
        is_public = read_policy(uow).public_sharing
    if is_public:
        _check_host()
    return is_public


def _is_marked(mark: str) -> bool:
    return getattr(current_app.view_functions.get(request.endpoint or ""), mark, False)


def protect(app: Flask, served: Site) -> None:
    app.config.update(
        SECRET_KEY=served.vault.derive("cookies"),
        # Two sites on one host need two names. A development home may be a copy, with the same key.
        SESSION_COOKIE_NAME=f"copydesk_{served.vault.derive('cookie name').hex()[:8]}"
        + ("_dev" if served.config.dev else ""),
        SESSION_COOKIE_SAMESITE="Lax",
        PERMANENT_SESSION_LIFETIME=SESSION_LIFETIME,
        SESSION_REFRESH_EACH_REQUEST=False,
        WTF_CSRF_CHECK_DEFAULT=False,  # A token is never sent by accident, so only cookies need the check.
        WTF_CSRF_TIME_LIMIT=None,
        WTF_CSRF_SSL_STRICT=False,  # It refuses scripts, which send no Referer. See `_check_origin`.
        OWN_NAMES=own_names(served.config),
    )
    proxies.install(app, served.config)
    app.session_interface = Sessions(is_anonymous)
    CSRFProtect(app)
    flask_login.LoginManager(app).user_loader(_load_user)
    app.before_request(_identify)
    app.after_request(_add_headers)


def sign_in(key: str) -> None:
    """Put a session that has just begun in the cookie, in place of any other."""
    sign_out()
    session.permanent = True
    _adopt(key)


def renew_session() -> None:
    """After a new password has ended every session, let the browser that set it stay."""
    if g.session_key:
        _adopt(site().accounts.sign_in.begin_session(actor()))


def sign_out() -> None:
    if g.session_key:
        site().accounts.sign_in.end_session(g.session_key)
    flask_login.logout_user()
    session.clear()


def confirm_actor() -> bool:
    """For a request that lasts: whether its token or session still holds. It brings `actor()` up to date."""
    accounts, credentials = site().accounts, request.authorization
    if g.session_key:
        current = accounts.sign_in.by_session(g.session_key)
    else:
        current = accounts.tokens.holder(credentials.token or "") if credentials else None
    if current:
        g.actor = current
        g.pop("workbench", None)
    return current is not None


def client_address() -> str:
    """Where a request comes from, for throttling."""
    address = proxies.parse_address(request.remote_addr or "")
    if isinstance(address, ipaddress.IPv6Address):  # One subscriber has a whole /64.
        return str(ipaddress.IPv6Network((int(address), 64), strict=False))
    return str(address)


def _adopt(key: str) -> None:
    signed_in = _load_user(key)
    if signed_in is None:
        raise Unauthorized("The session was ended as it began. Sign in again.")
    flask_login.login_user(signed_in)
    g.actor, g.session_key = signed_in.actor, key


def _load_user(key: str) -> _SignedIn | None:
    holder = site().accounts.sign_in.by_session(key)
    return _SignedIn(holder, key) if holder else None


def _identify() -> None:
    g.actor = g.session_key = None
    if request.endpoint in (None, "static", "health") or is_anonymous():
        return
    is_public = _is_marked("is_public")
    credentials = request.authorization
    if credentials and credentials.type == "bearer" and not is_public:
        g.actor = site().accounts.tokens.holder(credentials.token or "")
        if g.actor is None:
            raise Unauthorized("That token is unknown, revoked or expired, or its user is switched off.")
        if request.endpoint != "openapi":
            g.actor.require_scope(*getattr(current_app.blueprints.get(request.blueprint or ""), "scopes", ()))
    elif is_public or flask_login.current_user.is_authenticated:
        _check_host()
        # A script that signs in has no CSRF token yet, and no other site can make a browser send JSON.
        if not (is_public and request.is_json):
            current_app.extensions["csrf"].protect()
            _check_origin()
        g.actor = getattr(flask_login.current_user, "actor", None)
        g.session_key = flask_login.current_user.get_id()
    if g.actor is None and not (is_public or _admits_visitors()):
        raise Unauthorized("Send a token from `copydesk token create` as `Authorization: Bearer TOKEN`.")


def _check_host() -> None:
    # As it arrived: a page whose name was pointed at this machine can send `X-Forwarded-Host` from loopback.
    host = request.environ.get(proxies.RECEIVED_HOST) or request.host
    if not proxies.is_own_host(host, current_app.config["OWN_NAMES"]):
        raise Forbidden(f"This site is not served as {name_of(host)[:300]!r}. Add that to allowed_hosts.")


def _check_origin() -> None:
    """Whoever can set a cookie, over plain HTTP or from a sibling domain, can make a CSRF token to match."""
    page = request.origin or request.referrer
    if not (page and request.is_secure) or request.method in ("GET", "HEAD", "OPTIONS"):
        return
    if not f"{page}/".startswith(request.host_url):
        raise Forbidden(
            f"That came from a page outside {request.host_url}. If it is this site's, correct public_url."
        )


def _add_headers(response: Response) -> Response:
    for name, value in _HEADERS.items():
        response.headers.setdefault(name, value)
    return response
