"""A definition's versions: comparing two, and going back to one."""

from flask import Blueprint, redirect, render_template, request
from werkzeug.wrappers import Response

from copydesk.definitions.comparison import differences
from copydesk_web.backoffice.definitions import wording
from copydesk_web.backoffice.definitions.subject import subject_at
from copydesk_web.backoffice.pages import notify, paging, reporting
from copydesk_web.context import actor, site

pages = Blueprint("definition_history", __name__, url_prefix="/definitions/<kind>/<key>/history")


@pages.get("")
def versions(kind: str, key: str) -> str:
    """It opens on what the newest version changed."""
    subject, page, definitions = subject_at(kind, key), paging(20), site().definitions
    where = (actor(), subject.kind, subject.saved.id)
    found = definitions.versions(*where, page.skip, page.take + 1)
    numbers = [each.version for each in found.items]
    newer = request.args.get("to", subject.saved.version, int)
    older = request.args.get("from", next((each for each in numbers if each < newer), None), int)
    changes = None
    if older is not None:
        old, new = (definitions.document_at(*where, number) for number in (older, newer))
        changes = wording.changes(subject.look.hints(subject.saved.document()), differences(old, new))
    return render_template(
        "definitions/history.html",
        subject=subject,
        found=found,
        page=page,
        older=older,
        newer=newer,
        changes=changes,
    )


@pages.post("/<int:number>/roll-back")
def roll_back(kind: str, key: str, number: int) -> Response:
    subject = subject_at(kind, key)
    with reporting():
        saved = site().definitions.roll_back(actor(), subject.kind, subject.saved.id, number)
        notify(f"Went back to version {number}, and saved that as version {saved.version}.")
        subject.warn_of_lost_secrets(saved)
    return redirect(subject.url(".versions"), 303)
