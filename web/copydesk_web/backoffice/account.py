"""Registering, signing in and out, and one's own author name, model and password."""

from typing import Any, TypeVar

from flask import Blueprint, flash, g, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from copydesk import schemas
from copydesk.accounts.users import Byline, NewPassword, Registration
from copydesk.errors import Conflict, CopydeskError, Forbidden, InvalidInput, NotFound, Throttled
from copydesk.providers.preferences import Preference, Preferences
from copydesk_web import documents, security
from copydesk_web.backoffice.pages import go_to
from copydesk_web.context import actor, site

T = TypeVar("T")

pages = Blueprint("account", __name__)


@pages.context_processor
def _about_the_site() -> dict[str, Any]:
    return {
        "may_register": site().accounts.users.may_register,
        "has_password": site().accounts.has_password,
        "identity_of": site().accounts.identities.find,
        "model_choices": Preferences(site().database).choices,
    }


@pages.route("/sign-in", methods=["GET", "POST"])
@security.public
def sign_in() -> ResponseReturnValue:
    if request.method != "POST":
        return render_template("sign_in.html")
    username, password = request.form.get("username", ""), request.form.get("password", "")
    try:
        key = site().accounts.sign_in.with_password(username, password, security.client_address())
    except Throttled as error:
        return _refuse("sign_in.html", error)
    return _admit(key) if key else _turn_away("That username and password do not match.")


@pages.get("/sign-in/<secret>")
@security.public
def follow_link(secret: str) -> ResponseReturnValue:
    if key := site().accounts.sign_in.with_link(secret):
        return _admit(key)
    # Opening the link again is no reason to leave.
    return _go_on() if g.actor else _turn_away("That link has been used or has expired.")


@pages.route("/register", methods=["GET", "POST"])
@security.public
def register() -> ResponseReturnValue:
    site().accounts.users.require_registration()
    if request.method != "POST":
        return render_template("register.html")
    try:
        member = site().accounts.users.register(_form(Registration, "The account"), security.client_address())
    except (InvalidInput, Conflict, Throttled) as error:
        return _refuse("register.html", error)
    return _admit(site().accounts.sign_in.begin_session(member))


@pages.route("/reset/<secret>", methods=["GET", "POST"])
@security.public
def reset(secret: str) -> ResponseReturnValue:
    user = site().accounts.sign_in.resetting(secret)
    if request.method != "POST":
        return render_template("reset.html", user=user)
    try:
        key = site().accounts.sign_in.reset_password(secret, _form(NewPassword, "The password"))
    except InvalidInput as error:
        return _refuse("reset.html", error, user=user)
    security.sign_in(key)
    return _password_is_set()


@pages.post("/sign-out")
def sign_out() -> ResponseReturnValue:
    security.sign_out()
    return redirect(url_for(".sign_in"), 303)


@pages.route("/account", methods=["GET", "POST"])
def password() -> ResponseReturnValue:
    if request.method != "POST":
        return render_template("account.html")
    try:
        new = _form(NewPassword, "The password")
        site().accounts.sign_in.change_password(actor(), new, security.client_address())
    except (InvalidInput, Throttled) as error:
        return _refuse("account.html", error)
    security.renew_session()
    return _password_is_set()


@pages.post("/account/author-name")
def author_name() -> ResponseReturnValue:
    try:
        site().accounts.users.set_byline(actor(), _form(Byline, "The author name"))
    except InvalidInput as error:
        return _refuse("account.html", error)
    flash("Your author name is saved.", "good")
    return redirect(url_for(".password"), 303)


@pages.post("/account/profile")
def default_profile() -> ResponseReturnValue:
    try:
        preference = schemas.load(Preference, {"profile": request.form.get("profile") or None}, "The model")
        Preferences(site().database).choose(actor(), preference)
    except (InvalidInput, NotFound, Forbidden) as error:
        return _refuse("account.html", error)
    flash("Your model is saved. It applies from your next run.", "good")
    return redirect(url_for(".password"), 303)


def _form(shape: type[T], what: str) -> T:
    if request.form.get("password") != request.form.get("again"):
        message = "The two passwords differ. Type them again."
        raise InvalidInput(message, errors={"again": [message]})
    return schemas.load(shape, request.form.to_dict(), what)


def _refuse(template: str, error: CopydeskError, **context: Any) -> ResponseReturnValue:
    faults = error.errors if isinstance(error, InvalidInput) else {}
    page = render_template(template, refusal=error.message, faults=faults, **context)
    return page, documents.problem(error)["status"], documents.problem_headers(error)


def _turn_away(refusal: str) -> ResponseReturnValue:
    return render_template("sign_in.html", refusal=refusal), 401


def _admit(key: str) -> ResponseReturnValue:
    security.sign_in(key)
    return _go_on()


def _password_is_set() -> ResponseReturnValue:
    flash("Your password is set, and you are signed out everywhere else.", "good")
    return _go_on()


def _go_on() -> ResponseReturnValue:
    return go_to(request.args.get("next", ""))
