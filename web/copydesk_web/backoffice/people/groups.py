"""The groups, and who is in them."""

from uuid import UUID

from flask import redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from copydesk import schemas
from copydesk.accounts.actor import Right
from copydesk.accounts.users import Group
from copydesk.errors import Conflict, NotFound
from copydesk.values import storable
from copydesk_web.backoffice.forms import Form, Hint, Option
from copydesk_web.backoffice.pages import done, notify, paging, query, reporting
from copydesk_web.backoffice.people.blueprint import blaming, is_freed, pages
from copydesk_web.backoffice.people.edits import edits, shown
from copydesk_web.context import actor, site

MAX_SUGGESTED = 200
_HINTS = {
    "id": Hint(widget="omitted"),
    "alias": Hint(help="A short name without spaces. Deployments match groups by it."),
    "contentRoots": Hint(
        label="Parts of the site",
        help="Members reach only these and what is below them. Leave it empty for the whole site.",
        placeholder="/news",
    ),
    "deniedRights": Hint(
        label="Members may not",
        widget="checks",
        options=[
            Option("run", "Run agents"),
            Option("apply", "Review changes"),
            Option("publish", "Publish"),
        ],
    ),
}


@pages.get("/groups")
def groups() -> str:
    service, page = site().accounts.groups, paging()
    found = service.listing(actor(), query("q"), page.skip, page.take)
    return render_template(
        "people/groups.html", groups=found, sizes=service.member_counts(actor()), page=page
    )


@pages.route("/groups/new", methods=["GET", "POST"])
def new_group() -> ResponseReturnValue:
    actor().require(Right.ADMINISTER)
    form = Form(Group, hints=_HINTS)
    if form.is_sent:
        with form.checking(), blaming("alias", Conflict):
            made = site().accounts.groups.create(actor(), form.load())
            return done(f"Created {made.name}. Add its members next.", url_for(".group", group_id=made.id))
    return render_template("people/group.html", form=form, group=None), form.status


@pages.route("/groups/<uuid:group_id>", methods=["GET", "POST"])
def group(group_id: UUID) -> ResponseReturnValue:
    accounts, page = site().accounts, paging()
    found = accounts.groups.get(actor(), group_id)
    present = schemas.dump(found)
    form = Form(Group, present, _HINTS)
    if form.is_sent:
        with form.checking(), blaming("alias", Conflict):
            saved = accounts.groups.change(actor(), group_id, edits(form, present))
            return done(f"Saved {saved.name}.", url_for(".groups"))
    everyone = accounts.users.listing(actor(), take=MAX_SUGGESTED).items
    return render_template(
        "people/group.html",
        form=form,
        group=found,
        shown=shown(present),
        members=accounts.users.listing(actor(), "", page.skip, page.take, group_id),
        others=[user for user in everyone if found not in user.groups],
        page=page,
    ), form.status


@pages.post("/groups/<uuid:group_id>/members")
def set_member(group_id: UUID) -> ResponseReturnValue:
    found, joins = site().accounts.groups.get(actor(), group_id), "leaves" not in request.form
    name = storable(request.form.get("username", "")[:200]).strip()
    with reporting():
        try:
            old = site().accounts.users.get(actor(), name)
            user = site().accounts.users.set_membership(actor(), old.id, group_id, is_member=joins)
        except NotFound:
            notify(f"There is no user {name!r}. Choose one from the list.", "bad")
        else:
            if is_freed(old, user):
                notify(f"{user.username} has left {found.name}, and now reaches the whole site.", "warning")
            else:
                notify(f"{user.username} has {'joined' if joins else 'left'} {found.name}.")
    return redirect(url_for(".group", group_id=group_id), 303)


@pages.post("/groups/<uuid:group_id>/delete")
def delete_group(group_id: UUID) -> ResponseReturnValue:
    name = site().accounts.groups.get(actor(), group_id).name
    with reporting():
        site().accounts.groups.delete(actor(), group_id)
        return done(f"Deleted {name}.", url_for(".groups"))
    return redirect(url_for(".group", group_id=group_id), 303)
