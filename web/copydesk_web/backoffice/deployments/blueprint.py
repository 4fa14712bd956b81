"""What the pages of deployments share."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

from flask import Blueprint, request

from copydesk.deployments.store import Deed
from copydesk_deploy.plan import PlannedChange
from copydesk_deploy.tray import Tray
from copydesk_web.backoffice.forms.controls import label_of
from copydesk_web.context import actor, site

MAX_UPLOADED_FILES = 10_000
_DONE = {"create": "created", "update": "updated", "delete": "deleted"}

pages = Blueprint("deployments", __name__, url_prefix="/deployments")


@pages.url_value_preprocessor
def _admit_folders(*_: object) -> None:
    """A `before_request` would be too late: the check for CSRF has read the form by then."""
    request.max_form_parts = MAX_UPLOADED_FILES


@pages.context_processor
def _for_templates() -> dict[str, Any]:
    return {"tally": tally, "readable": readable, "field_label": field_label}


def tray() -> Tray:
    return Tray(site(), actor())


def tally(changes: Sequence[PlannedChange | Deed]) -> str:
    numbers = Counter[str](change.action for change in changes)
    parts = [f"{numbers[action]:,} {done}" for action, done in _DONE.items() if numbers[action]]
    return ", ".join(parts) or "no definition changed"


def field_label(path: str) -> str:
    """The outermost field in a form's words. What is inside it may be a user's own names, and stays so."""
    field, *inner = re.findall(r"\[.*?\]|[^.\[]+", path.removeprefix("config.")) or [path]
    return " / ".join([label_of(field), *(part.strip("[]") for part in inner)])


def readable(value: Any) -> Any:
    """A field's value without JSON's punctuation, where that loses nothing."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, list) and all(isinstance(each, str) and each and "," not in each for each in value):
        return ", ".join(value)
    return value
