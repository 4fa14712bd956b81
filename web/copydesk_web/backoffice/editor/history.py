"""A page's versions: listing, comparing and restoring them."""

from uuid import UUID

from flask import redirect, request
from flask.typing import ResponseReturnValue

from copydesk.content.past import differing
from copydesk.merging.excerpt import excerpt
from copydesk_web.backoffice.editor.previews import rendered
from copydesk_web.backoffice.editor.routes import address_of, draw, editor, name_of
from copydesk_web.backoffice.pages import done, paging, reporting
from copydesk_web.context import actor, site

MAX_DIFF_CHARACTERS = 200_000


@editor.get("/content/<uuid:item_id>/history")
def history(item_id: UUID) -> str:
    page, shown = site().content.get_even_if_binned(actor(), item_id), paging(25)
    steps = site().content.history(actor(), item_id, shown.skip, shown.take)
    return draw("history", page, steps=steps, paging=shown)


@editor.get("/content/<uuid:item_id>/history/<int:number>")
def version(item_id: UUID, number: int) -> str:
    page = site().content.get_even_if_binned(actor(), item_id)
    return draw("version", page, shown=site().content.version(actor(), item_id, number), rendered=rendered)


@editor.get("/content/<uuid:item_id>/compare")
def compare(item_id: UUID) -> str:
    page = site().content.get_even_if_binned(actor(), item_id)
    last = request.args.get("to", page.version, int)
    numbers = sorted([request.args.get("from", max(last - 1, 1), int), last])
    old, new = (site().content.version(actor(), item_id, number) for number in numbers)
    names = differing(old.fields, new.fields)
    diffs = {
        name: excerpt(old.fields.get(name), new.fields.get(name), 1, MAX_DIFF_CHARACTERS) for name in names
    }
    return draw("compare", page, old=old, new=new, diffs=diffs)


@editor.post("/content/<uuid:item_id>/history/<int:number>/restore")
def restore(item_id: UUID, number: int) -> ResponseReturnValue:
    page, seen = site().content.get(actor(), item_id), request.form.get("version", 0, int)
    with reporting():
        restored = site().content.revert(actor(), item_id, seen, number)
        if restored.version == seen:
            return done(f"{name_of(page)} already reads as version {number} does.", address_of(page))
        return done(f"Restored version {number}, as version {restored.version}.", address_of(page))
    return redirect(address_of(page, "history"), 303)
