"""Going to the identity provider, and coming back."""

import dataclasses
import logging
import time
from typing import TYPE_CHECKING, Any

from flask import Blueprint, current_app, g, redirect, render_template, request, session
from flask.blueprints import BlueprintSetupState
from flask.typing import ResponseReturnValue

from copydesk.errors import CopydeskError, InvalidInput
from copydesk_web import documents, security
from copydesk_web.addresses import public_url_for
from copydesk_web.backoffice.pages import go_to, notify
from copydesk_web.context import actor, site
from copydesk_web.single_sign_on.settings import Settings, read_settings

if TYPE_CHECKING:
    from copydesk_web.single_sign_on.provider import Provider

ATTEMPT_SECONDS = 900
MAX_ATTEMPTS = 3  # One for each tab. They travel in the session's cookie, as does where each leads.
MAX_NEXT_LENGTH = 500
_ATTEMPTS = "oidc"

log = logging.getLogger(__name__)
pages = Blueprint("single_sign_on", __name__)


@pages.record
def _check_settings(state: BlueprintSetupState) -> None:
    served = state.app.extensions["copydesk"]
    settings = read_settings(served.config, served.vault) if served.config.oidc_issuer else None
    state.app.jinja_env.globals["identity_provider"] = settings and settings.name


@pages.get("/sign-in/oidc")
@security.public
def begin() -> ResponseReturnValue:
    provider = _provider()
    try:
        return redirect(_begin(provider, next=request.args.get("next", "")), 303)
    except CopydeskError as error:
        return _refuse(error)


@pages.post("/account/identity")
def link() -> ResponseReturnValue:
    """No redirect follows, since the Content-Security-Policy lets no form lead to another site."""
    provider = _provider()
    try:
        address = _begin(provider, next="/account", linking=str(actor().id))
    except CopydeskError as error:
        return _refuse(error)
    return render_template("leaving.html", address=address), {"Refresh": f"0; url={address}"}


@pages.get("/sign-in/oidc/callback")
@security.public
def finish() -> ResponseReturnValue:
    from copydesk_web.single_sign_on.provider import Attempt

    provider, settings = _provider(), _settings()
    try:
        begun = _take_attempt()
        person = provider.person_for(request.args, Attempt(**begun["attempt"]), _redirect_uri())
        linking = g.actor if begun["linking"] else None
        key = site().accounts.identities.sign_in(person, settings.mapping, settings.session_lifetime, linking)
    except CopydeskError as error:
        return _refuse(error)
    others = session.get(_ATTEMPTS)
    security.sign_in(key)
    if others:
        session[_ATTEMPTS] = others
    if linking:
        notify(f"Your account is linked. From now on, sign in with {settings.name}.")
    return go_to(begun["next"])


def _begin(provider: "Provider", next: str, linking: str = "") -> str:
    from copydesk_web.single_sign_on.provider import Attempt

    attempt = Attempt()
    address = provider.address_for(attempt, _redirect_uri(), asks_again=bool(linking))
    begun = {
        "attempt": dataclasses.asdict(attempt),
        "next": next if len(next) <= MAX_NEXT_LENGTH and next.isascii() else "",
        "linking": linking,
        "ends": time.time() + ATTEMPT_SECONDS,
    }
    session[_ATTEMPTS] = [*session.get(_ATTEMPTS, ()), begun][-MAX_ATTEMPTS:]
    return address


def _take_attempt() -> dict[str, Any]:
    """The one that this browser began and the provider now answers. It counts once."""
    attempts: list[dict[str, Any]] = session.get(_ATTEMPTS, [])
    begun = next((each for each in attempts if each["attempt"]["state"] == request.args.get("state")), None)
    if begun:
        session[_ATTEMPTS] = [each for each in attempts if each is not begun]
    if not begun or begun["ends"] < time.time() or begun["linking"] not in ("", g.actor and str(g.actor.id)):
        raise InvalidInput("That sign-in has expired, or was begun in another browser. Start again.")
    return begun


def _refuse(error: CopydeskError) -> ResponseReturnValue:
    is_theirs = error.code == "identity_provider"
    if is_theirs:
        log.warning("A sign-in failed: %r", error.message)
    if g.actor and security.confirm_actor():
        notify(error.message, "bad")
        return go_to("/account")
    g.actor = None
    page = render_template(
        "sign_in.html", refusal=error.message, may_register=site().accounts.users.may_register
    )
    return page, 502 if is_theirs else documents.problem(error)["status"]


def _redirect_uri() -> str:
    return public_url_for(".finish")


def _settings() -> Settings:
    return read_settings(site().config, site().vault)


def _provider() -> "Provider":
    from copydesk_web.single_sign_on.provider import Provider  # Few servers need JWT, and none while idle.

    if "identity_provider" not in current_app.extensions:
        current_app.extensions["identity_provider"] = Provider(_settings())
    provider: Provider = current_app.extensions["identity_provider"]
    return provider
