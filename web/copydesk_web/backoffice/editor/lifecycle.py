"""What is done to a page as a whole: scheduling, unpublishing, moving, retyping and the bin."""

from dataclasses import dataclass
from datetime import datetime
from typing import Annotated
from uuid import UUID

from flask import redirect, request, url_for
from flask.typing import ResponseReturnValue
from marshmallow.validate import Length

from copydesk.accounts.actor import Right
from copydesk.errors import Forbidden, InvalidInput
from copydesk.wording import count
from copydesk_web.backoffice.editor.routes import address_of, draw, editor, name_of, space_of
from copydesk_web.backoffice.forms import Form, Hint
from copydesk_web.backoffice.moments import local
from copydesk_web.backoffice.pages import done, notify, reporting
from copydesk_web.context import actor, site


@dataclass(frozen=True, kw_only=True)
class Schedule:
    at: datetime


@dataclass(frozen=True, kw_only=True)
class NewPath:
    path: Annotated[str, Length(1), "Change its last part to rename the page, or the rest to move it."]
    redirect: Annotated[bool, "Links and bookmarks that use the old address go on working."] = True


@editor.route("/content/<uuid:item_id>/schedule", methods=["GET", "POST"])
def schedule(item_id: UUID) -> ResponseReturnValue:
    actor().require(Right.PUBLISH)
    page = site().content.get(actor(), item_id)
    initial = {"at": page.scheduled_at and page.scheduled_at.isoformat()}
    form = Form(Schedule, initial, {"at": Hint(label="Publish on")})
    if form.is_sent:
        with form.checking():
            wanted = form.load()
            site().publishing.publish(actor(), [item_id], wanted.at, request.form.get("version", 0, int))
            moment = local(wanted.at, "%Y-%m-%d at %H:%M %Z")
            return done(f"Version {page.version} will be published on {moment}.", address_of(page))
    return draw("schedule", page, form=form), form.status


@editor.post("/content/<uuid:item_id>/call-off")
def call_off(item_id: UUID) -> ResponseReturnValue:
    page = site().publishing.call_off(actor(), item_id)
    return done(f"{name_of(page)} is no longer scheduled.", address_of(page))


@editor.post("/content/<uuid:item_id>/unpublish")
def unpublish(item_id: UUID) -> ResponseReturnValue:
    page = site().publishing.unpublish(actor(), [item_id])[0]
    return done(f"{name_of(page)} is a draft again, and readers no longer get it.", address_of(page))


@editor.route("/content/<uuid:item_id>/move", methods=["GET", "POST"])
def move(item_id: UUID) -> ResponseReturnValue:
    actor().require(Right.EDIT)
    page = site().content.get(actor(), item_id)
    hints = {"path": Hint(label="New path"), "redirect": Hint(label="Redirect the old address")}
    form = Form(NewPath, {"path": page.path, "redirect": True}, hints)
    if form.is_sent:
        with form.checking():
            wanted = form.load()
            if wanted.path == page.path:
                raise InvalidInput("That is where it is.", errors={"path": ["Give another path."]})
            try:
                moved = site().links.move_page(
                    actor(), item_id, page.version, wanted.path, redirect=wanted.redirect
                )
            except (Forbidden, InvalidInput) as error:
                raise InvalidInput(error.message, errors={"path": [error.message]}) from error
            below = f", with {count(len(moved.pages) - 1, 'page')} below it" * (len(moved.pages) > 1)
            if moved.broken:
                notify(f"That broke {count(len(moved.broken), 'link')}. See the broken links.", "warning")
            return done(f"Moved {name_of(page)} to {moved.pages[0].path}{below}.", address_of(page))
    below_it = site().content.listing(actor(), page.path, space_of(page), take=0).total - 1
    return draw("move", page, form=form, below=below_it), form.status


@editor.post("/content/<uuid:item_id>/type")
def retype(item_id: UUID) -> ResponseReturnValue:
    with reporting():
        for page in site().content.retype(actor(), [item_id], request.form.get("type", "")):
            notify(f"{name_of(page)} now has the type {page.type}. Its fields are as they were.")
    return redirect(url_for(".edit", item_id=item_id), 303)


@editor.post("/content/<uuid:item_id>/bin")
def delete(item_id: UUID) -> ResponseReturnValue:
    page = site().bin.put(actor(), item_id)
    return done(f"Put {name_of(page)} in the bin.", address_of(page))


@editor.post("/content/<uuid:item_id>/bring-back")
def bring_back(item_id: UUID) -> ResponseReturnValue:
    with reporting():
        notify(f"Restored {name_of(site().bin.restore(actor(), item_id))} from the bin.")
    return redirect(url_for(".edit", item_id=item_id), 303)
