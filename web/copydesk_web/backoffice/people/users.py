"""The users, and the links that let them in."""

from typing import Any
from uuid import UUID

from flask import redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from copydesk import schemas
from copydesk.accounts.actor import Right
from copydesk.accounts.identity import identity_at
from copydesk.accounts.users import ADMIN, NewUser, Role, User
from copydesk.errors import Conflict, InvalidInput
from copydesk_web.addresses import public_url_for
from copydesk_web.backoffice.forms import Form, Hint, Option
from copydesk_web.backoffice.forms.options import MAX_OPTIONS
from copydesk_web.backoffice.pages import done, notify, paging, query, reporting
from copydesk_web.backoffice.people.blueprint import blaming, is_freed, pages
from copydesk_web.backoffice.people.edits import edits, shown
from copydesk_web.context import actor, site

_ROLES = (
    Option(Role.VIEWER, "Viewer", "Reads content and change sets."),
    Option(Role.EDITOR, "Editor", "Also edits, runs agents, reviews and publishes."),
    Option(Role.ADMIN, "Admin", "Also manages agents, people and the site."),
    Option(Role.MEMBER, "Member", "Has a private space, and none of the site's content."),
)


@pages.get("/users")
def users() -> str:
    page = paging()
    found = site().accounts.users.listing(actor(), query("q"), page.skip, page.take)
    return render_template("people/users.html", users=found, page=page)


@pages.route("/users/new", methods=["GET", "POST"])
def new_user() -> ResponseReturnValue:
    form = _form({"role": Role.EDITOR.value})
    if form.is_sent:
        with form.checking(), blaming("username", Conflict):
            made = site().accounts.users.create(actor(), form.load())
            return _with_link(made, "reset", is_new=True)
    return render_template("people/user.html", form=form, user=None), form.status


@pages.route("/users/<uuid:user_id>", methods=["GET", "POST"])
def user(user_id: UUID) -> ResponseReturnValue:
    found = site().accounts.users.get(actor(), user_id)
    present = schemas.dump(found) | {"groups": [str(group.id) for group in found.groups]}
    is_needed = found.username == ADMIN or found.id == actor().id
    form = _form(present, is_needed=is_needed)
    if form.is_sent:
        with form.checking(), blaming("username", Conflict):
            saved = site().accounts.users.change(actor(), user_id, edits(form, present))
            if is_freed(found, saved):
                notify(f"No group confines {saved.username}, who now reaches the whole site.", "warning")
            return done(f"Saved {saved.username}.", url_for(".users"))
    identity = site().accounts.identities.find(actor(), user_id)
    page = render_template(
        "people/user.html",
        form=form,
        user=found,
        shown=shown(present),
        is_needed=is_needed,
        identity=identity,
    )
    return page, form.status


@pages.post("/users/<uuid:user_id>/link")
def make_link(user_id: UUID) -> ResponseReturnValue:
    return _with_link(site().accounts.users.get(actor(), user_id), request.form.get("purpose", ""))


@pages.post("/users/<uuid:user_id>/identity")
def link_user(user_id: UUID) -> ResponseReturnValue:
    found = site().accounts.users.get(actor(), user_id)
    with reporting():
        identity = identity_at(site().config, request.form.get("subject", "").strip())
        site().accounts.identities.link(actor(), user_id, identity)
        notify(f"{found.username} is linked, and now signs in through the identity provider.")
    return redirect(url_for(".user", user_id=user_id), 303)


@pages.post("/users/<uuid:user_id>/identity/delete")
def unlink_user(user_id: UUID) -> ResponseReturnValue:
    site().accounts.identities.unlink(actor(), user_id)
    return done("The account is unlinked.", url_for(".user", user_id=user_id))


@pages.post("/users/<uuid:user_id>/switch")
def switch_user(user_id: UUID) -> ResponseReturnValue:
    with reporting():
        _require_another(user_id)
        saved = site().accounts.users.change(actor(), user_id, {"isActive": request.form.get("to") == "on"})
        state = "on again" if saved.is_active else "off, and signed out everywhere"
        return done(f"{saved.username} is switched {state}.", url_for(".user", user_id=user_id))
    return redirect(url_for(".user", user_id=user_id), 303)


@pages.post("/users/<uuid:user_id>/delete")
def delete_user(user_id: UUID) -> ResponseReturnValue:
    name = site().accounts.users.get(actor(), user_id).username
    with reporting():
        _require_another(user_id)
        site().accounts.users.delete(actor(), user_id)
        return done(f"Deleted {name}. What they did stays in the histories.", url_for(".users"))
    return redirect(url_for(".user", user_id=user_id), 303)


def _require_another(user_id: UUID) -> None:
    """The only other admin may be `admin`, who needs a terminal to get in."""
    if user_id == actor().id:
        raise InvalidInput("Your own account cannot be deleted or switched off here. Ask another admin.")


def _with_link(holder: User, purpose: str, *, is_new: bool = False) -> str:
    """No redirect follows, since that would carry the secret in a cookie or an address."""
    sign_in, signs_in = site().accounts.sign_in, purpose == "sign-in"
    issued = (sign_in.create_link if signs_in else sign_in.create_reset_link)(actor(), holder.id)
    link = public_url_for("account.follow_link" if signs_in else "account.reset", secret=issued.secret)
    return render_template("people/link.html", user=holder, link=link, signs_in=signs_in, is_new=is_new)


def _form(initial: dict[str, Any], *, is_needed: bool = False) -> Form[NewUser]:
    actor().require(Right.ADMINISTER)
    groups = site().accounts.groups.listing(actor(), take=MAX_OPTIONS).items
    is_fixed = initial.get("username") == ADMIN
    why_kept = "This account is always an admin." if is_fixed else "Only another admin can change your role."
    hints = {
        "username": Hint(help="What they sign in with.", readonly=is_fixed),
        "authorName": Hint(label="Full name", help="The name that readers see. Optional."),
        "role": Hint(
            widget="radios", options=_ROLES, readonly=is_needed, help=why_kept if is_needed else None
        ),
        "groups": Hint(
            widget="checks",
            help="Groups can confine them to parts of the site. They do not restrict admins.",
            options=[Option(str(group.id), group.name) for group in groups],
        ),
        "budget": Hint(
            label="A budget of their own", help="Otherwise they have the one in the site's policy."
        ),
        "password": Hint(widget="omitted"),
        "isActive": Hint(widget="omitted"),
    }
    return Form(NewUser, initial, hints)
