"""A new page. It takes what its type requires, and the rest is written in the editor."""

import re
import unicodedata
from dataclasses import dataclass
from typing import Annotated
from uuid import uuid4

from flask import render_template, request
from flask.typing import ResponseReturnValue
from marshmallow.validate import Length

from copydesk.accounts.actor import Right, SpaceName
from copydesk.content.items import DATA, MEDIA, PAGE, Item
from copydesk.content.paths import clean_path, page_path
from copydesk.errors import Conflict, Forbidden, InvalidInput
from copydesk.values import Fields
from copydesk_web.backoffice.editor.page_form import PageForm
from copydesk_web.backoffice.editor.routes import address_of, editor, name_of
from copydesk_web.backoffice.forms import Form, Hint, Option
from copydesk_web.backoffice.forms.controls import label_of
from copydesk_web.backoffice.pages import done, query
from copydesk_web.context import actor, site

MAX_SLUG_LENGTH = 60


@dataclass(frozen=True, kw_only=True)
class NewPage:
    title: Annotated[str, Length(1, 1000)]
    path: Annotated[str, "Where it goes, as in `/news/open-day`. Left empty, it is made from the title."] = ""
    type: str = PAGE


@editor.route("/content/new", methods=["GET", "POST"])
def new() -> ResponseReturnValue:
    actor().require(Right.EDIT)
    space: SpaceName = "private" if actor().is_member or query("space") == "private" else "site"
    under = clean_path(query("under", "/"))
    folder = next(iter(actor().reach(space).under(under).roots), under).rstrip("/")
    types = [alias for alias in site().content.types(actor()) if alias not in (MEDIA, DATA)]
    hints = {"type": Hint(widget="select", options=[Option(t, label_of(t)) for t in types], reshapes=True)}
    hints["title"] = Hint(widget="text")
    form = Form(NewPage, {"path": query("path"), "type": PAGE}, hints)
    alias = request.form["type"] if request.form.get("type") in types else PAGE
    blank = Item(id=uuid4(), space=actor().reach(space).space, path=folder, type=alias, fields={})
    fields = PageForm(blank, site().content.schema(alias).type)
    required = [slot for slot in fields.slots.values() if slot.is_required and slot.name != "title"]
    if form.is_sent:
        with form.checking():
            wanted = form.load()
            values = {slot.name: None for slot in required} | fields.edits()
            if "title" in fields.slots or fields.type.allows_other_fields:
                values = {"title": wanted.title} | values
            if fault := site().content.faults(actor(), blank, values).get("title"):
                raise InvalidInput(fault, errors={"title": [fault]})
            page = _create(_path_for(wanted, folder), fields.checked(values), space, alias)
            how = "which only you can see" if space == "private" else "as a draft"
            return done(f"Created {name_of(page)}, {how}.", address_of(page))
    private = space if space == "private" else None
    html = render_template("editor/new.html", form=form, required=required, folder=folder, private=private)
    return html, form.status


def _path_for(wanted: NewPage, folder: str) -> str:
    path = wanted.path or _slug(wanted.title)
    return path if path.startswith("/") else f"{folder}/{path}"


def _slug(title: str) -> str:
    """As `editor.js` suggests it. Only Latin letters lose their accents."""
    bare = re.sub("(?<=[a-z])[\u0300-\u036f]+|['\u2019]", "", unicodedata.normalize("NFD", title.lower()))
    kept = "".join(
        c if unicodedata.category(c)[0] in "LMN" else " " for c in unicodedata.normalize("NFC", bare)
    )
    return "-".join(kept[:MAX_SLUG_LENGTH].split()) or "page"


def _create(path: str, fields: Fields, space: SpaceName, alias: str) -> Item:
    """The fields have been checked, so any fault is the path's."""
    try:
        return site().content.create(actor(), page_path(path), fields, space, alias)
    except (InvalidInput, Conflict, Forbidden) as error:
        raise InvalidInput(error.message, errors={"path": [error.message]}) from error
