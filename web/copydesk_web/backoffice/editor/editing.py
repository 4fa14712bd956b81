"""A page's fields: drawing them, and saving what was edited."""

from typing import Any
from urllib.parse import unquote
from uuid import UUID

from flask import redirect, render_template, request
from flask.typing import ResponseReturnValue

from copydesk.accounts.actor import Right
from copydesk.content.drafts import Overlapping, Saved
from copydesk.content.items import Item
from copydesk.errors import Conflict, CopydeskError, Forbidden, NotFound
from copydesk.merging.excerpt import excerpt
from copydesk.prompts.starters import STARTERS
from copydesk.values import storable
from copydesk.wording import count
from copydesk_web import documents
from copydesk_web.backoffice.editor import clashes
from copydesk_web.backoffice.editor.page_form import NEW_KINDS, PageForm, form_for
from copydesk_web.backoffice.editor.previews import rendered
from copydesk_web.backoffice.editor.routes import address_of, draw, editor, may_change, name_of
from copydesk_web.backoffice.editor.slots import label_for
from copydesk_web.backoffice.pages import notify, query, reporting
from copydesk_web.context import actor, site


@editor.get("/content/<uuid:item_id>")
def edit(item_id: UUID) -> str:
    page = site().content.get_even_if_binned(actor(), item_id)
    if may_change(page) and not page.deleted:
        return _draw_form(page, form_for(page, query("language")))
    return draw("reading", page, rendered=rendered, **_facts(page))


@editor.post("/content/<uuid:item_id>")
def save(item_id: UUID) -> ResponseReturnValue:
    deed, _, subject = request.form.get("_do", "save").partition(":")
    try:
        actor().require(Right.EDIT)
        page = site().content.get_even_if_binned(actor(), item_id)
        form = form_for(page, subject if deed == "language" else request.form.get("language", ""))
    except CopydeskError as error:
        return _give_back(error)
    try:
        if deed in ("save", "publish", "restore"):
            return _save(page, form, deed)
        return _reshape(page, form, deed, unquote(subject))
    except Overlapping as clash:
        return _draw_form(clash.page, form, clash), 409
    except (Forbidden, NotFound) as error:
        return _give_back(error)
    except CopydeskError as error:
        form.refusal = error.message
        page = site().content.get_even_if_binned(actor(), item_id)
        return _draw_form(page, form), _status(error)


def _reshape(page: Item, form: PageForm, deed: str, subject: str) -> str:
    """Draw the form again with all that was typed, and save nothing."""
    focus = None
    if deed == "add":
        focus = form.add(request.form.get("new_name", "").strip(), request.form.get("new_kind", ""))
    elif deed == "remove":
        form.toggle_removal(subject)
    elif deed == "translate":
        form = form_for(page, request.form.get("new_language", ""))
    elif deed == "prompts":
        added, focus = site().prompts.add_starters(actor()), form.slots.get(subject)
        notify(f"Added {count(added, 'prompt')}. They can be changed under Definitions.")
    return _draw_form(page, form, focus=focus)


def _save(page: Item, form: PageForm, deed: str) -> ResponseReturnValue:
    draft = clashes.draft_of(form, form.checked(form.edits()))
    if page.deleted:
        if deed != "restore":
            raise Conflict("This page was put in the bin while you were editing it. Your text is still here.")
        site().bin.restore(actor(), page.id)
    try:
        saved = site().content.save(actor(), page.id, draft)
    except Overlapping as clash:
        saved = site().content.save(actor(), page.id, clashes.with_choices(draft, form, clash))
    _report(saved, form.page, deed)
    return redirect(address_of(page, language=form.language or None), 303)


def _report(saved: Saved, base: Item, deed: str) -> None:
    page, name = saved.page, name_of(saved.page)
    message = f"Saved {name} as version {page.version}." if saved.is_changed else "There was nothing to save."
    if saved.is_merged and deed != "restore":
        message += " It had been changed meanwhile, and those changes are merged in."
    if page.path != base.path:
        message += f" It is now at {page.path}."
    if deed != "publish":
        notify(message)
    elif saved.is_merged:  # Nobody publishes words that they have not seen.
        notify(f"{message} It is not published yet: read it over, then publish.", "warning")
    else:
        with reporting():
            site().publishing.publish(actor(), [page.id], version=page.version)
            notify(f"Published {name}, at version {page.version}.")


def _draw_form(page: Item, form: PageForm, clash: Overlapping | None = None, **values: Any) -> str:
    if clash := clash or clashes.still_open(form, page):
        values |= {"rivals": clash.rivals, "written": clashes.rival_slots(form, clash), "excerpt": excerpt}
    offers = site().prompts.offers(actor())
    values["lacks_starters"] = not any(offer.alias in STARTERS for offer in offers)
    return draw("edit", page, form=form, offers=offers, new_kinds=NEW_KINDS, **_facts(page), **values)


def _facts(page: Item) -> dict[str, Any]:
    content = site().content
    return {
        "latest": content.history(actor(), page.id, take=1).items[0],
        "sources": content.sources_of(actor(), page.id),
        "types": content.types(actor()),
    }


def _give_back(error: CopydeskError) -> ResponseReturnValue:
    """The page is out of reach, but what was typed is still the user's."""
    texts = [
        (label_for(storable(unquote(name))) + ", written anew" * (prefix == "written"), storable(text))
        for key, text in request.form.items()
        for prefix, _, name in [key.partition(":")]
        if prefix in ("field", "written") and text
    ]
    reason = error.message
    if isinstance(error, NotFound):
        reason = "The page has been removed for good, or moved beyond the pages that you can edit."
    return render_template("editor/unsaved.html", reason=reason, texts=texts), _status(error)


def _status(error: CopydeskError) -> int:
    return int(documents.problem(error)["status"])
