"""Anonymisation on the pages of profiles and the policy, and trying it on a text."""

from uuid import UUID

from flask import Blueprint, render_template, request

from copydesk.accounts.actor import Right
from copydesk.anonymising.service import MAX_SAMPLE_CHARACTERS, Sample
from copydesk.errors import InvalidInput, ModelError
from copydesk_web.backoffice.definitions.look import Hints
from copydesk_web.backoffice.forms import Hint, Option
from copydesk_web.context import actor, site

pages = Blueprint("anonymising_pages", __name__)


def anonymising_hints(path: str, help: str) -> Hints:
    ways = [Option("model", "A local model and rules"), Option("rules", "Rules alone")]
    return {
        path: Hint(label="Hide names and identifiers", help=help),
        f"{path}.findNames": Hint(label="Find names with", options=ways),
        f"{path}.sendImages": Hint(label="Send images too", help="Nothing in an image is hidden."),
    }


@pages.app_template_global()
def may_try_hiding(owner_id: UUID | None) -> bool:
    is_theirs = owner_id in (None, actor().id)
    return is_theirs and actor().decide(Right.ADMINISTER).allowed


@pages.post("/definitions/profile/<key>/anonymise")
def preview(key: str) -> str:
    text, shown, fault = request.form.get("text", ""), None, None
    if not 0 < len(text) <= MAX_SAMPLE_CHARACTERS:
        raise InvalidInput(f"Enter a text of up to {MAX_SAMPLE_CHARACTERS:,} characters.")
    try:
        shown = site().anonymiser.preview(actor(), key, Sample(text=text))
    except ModelError as error:
        fault = error.message
    return render_template("definitions/anonymised.html", preview=shown, fault=fault)
