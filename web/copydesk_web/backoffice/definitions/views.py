"""Listing, making, changing and deleting definitions of any kind."""

from flask import Blueprint, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from copydesk import schemas
from copydesk.definitions.definition import Definition, Document
from copydesk.errors import InUse
from copydesk_web.backoffice.definitions import wording
from copydesk_web.backoffice.definitions.agents.trying import rehearse
from copydesk_web.backoffice.definitions.editing import Editing
from copydesk_web.backoffice.definitions.looks import LOOKS, look_of
from copydesk_web.backoffice.definitions.subject import Subject, subject_at
from copydesk_web.backoffice.pages import done, notify, paging, query
from copydesk_web.context import actor, site

pages = Blueprint("definitions", __name__, url_prefix="/definitions")


@pages.get("")
def kinds() -> str:
    counts, known = site().definitions.survey.counts(actor()), site().registry.kinds
    names = [name for name in dict.fromkeys((*LOOKS, *known)) if name in counts]
    shown = [(known[name], look_of(known[name]), counts[name]) for name in names]
    return render_template("definitions/kinds.html", shown=shown)


@pages.get("/<kind>")
def listing(kind: str) -> ResponseReturnValue:
    subject, page = subject_at(kind), paging()
    if subject.kind.only_id:
        return redirect(url_for(".edit", kind=kind, key=kind))
    filters = {name: query(name) for name in subject.kind.filters if query(name)}
    found = site().definitions.listing(actor(), subject.kind, query("q"), filters, page.skip, page.take)
    return render_template(
        "definitions/listing.html",
        subject=subject,
        rows=wording.rows(subject.look, found.items),
        total=found.total,
        page=page,
        filters=filters,
        filtered_by=wording.names_in(filters).values(),
        is_narrowed=bool(filters or query("q")),
    )


@pages.route("/<kind>/new", methods=["GET", "POST"])
def new(kind: str) -> ResponseReturnValue:
    subject = subject_at(kind)
    is_personal = subject.kind.can_be_personal and (bool(query("personal")) or not actor().is_admin)
    subject.require_new(is_personal=is_personal)
    start: Document = {"personal": True} if is_personal else {}
    if variety := subject.look.variety:
        if not (chosen := variety.option(query(variety.key))):
            return render_template("definitions/variety.html", subject=subject)
        start[variety.key] = chosen.value
    return _answer(Editing(subject, start | subject.look.start(start)))


@pages.route("/<kind>/<key>/duplicate", methods=["GET", "POST"])
def duplicate(kind: str, key: str) -> ResponseReturnValue:
    subject, original = subject_at(kind), subject_at(kind, key).saved
    subject.require_new(is_personal=bool(original.owner_id))
    copy: Document = schemas.dump(original.body) | {
        "name": f"{original.name} (copy)",
        "alias": f"{original.alias}-copy",
    }
    for secret in subject.stored_secrets(original):
        copy["settings"][secret] = subject.look.start(copy).get("settings", {}).get(secret)
    return _answer(Editing(subject, copy | ({"personal": True} if original.owner_id else {})))


@pages.route("/<kind>/<key>", methods=["GET", "POST"])
def edit(kind: str, key: str) -> ResponseReturnValue:
    return _answer(Editing(subject_at(kind, key)))


@pages.route("/<kind>/<key>/delete", methods=["GET", "POST"])
def delete(kind: str, key: str) -> ResponseReturnValue:
    subject = subject_at(kind, key)
    subject.require_deletable()
    if request.method == "GET":
        return render_template("definitions/delete.html", subject=subject)
    try:
        site().definitions.delete(actor(), subject.kind, subject.saved.id)
    except InUse as error:
        return render_template("definitions/delete.html", subject=subject, refusal=error.message), 400
    return done(f"Deleted the {subject.look.noun} “{subject.title}”.", url_for(".listing", kind=kind))


def _answer(editing: Editing) -> ResponseReturnValue:
    subject, form, rehearsal = editing.subject, editing.form, None
    if form.is_sent and "_try" in request.form and "trial" in form:
        with form.checking():
            rehearsal = rehearse(editing)
    elif form.is_sent and (saved := editing.save()):
        _report(subject, saved)
        return redirect(url_for(".edit", kind=subject.kind.name, key=saved.id), 303)
    page = render_template(
        subject.look.template, subject=subject, editing=editing, form=form, rehearsal=rehearsal
    )
    return page, form.status


def _report(subject: Subject, saved: Definition[object]) -> None:
    old, named = subject.definition, f"the {subject.look.noun}"
    named += "" if subject.kind.only_id else f" “{saved.name}”"
    if old is None:
        notify(f"Created {named}.")
    elif old.version == saved.version:
        notify("Nothing had changed, so no new version was made.")
    else:
        notify(f"Saved {named} as version {saved.version}.")
        subject.warn_of_lost_secrets(saved)
