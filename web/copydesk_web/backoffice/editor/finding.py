"""From a path to a page, and from a page to its neighbours."""

import contextlib
from uuid import UUID

from flask import redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from copydesk.content.paths import clean_path
from copydesk.errors import InvalidInput
from copydesk.values import storable
from copydesk_web.backoffice.editor.routes import address_of, draw, editor
from copydesk_web.backoffice.pages import may, paging, query
from copydesk_web.context import actor, site


@editor.get("/content/at")
def at() -> ResponseReturnValue:
    address, path, content = query("path", "/"), None, site().content
    with contextlib.suppress(InvalidInput):
        path = address if "://" in address else clean_path(address)
        if page := content.find(actor(), path) or content.find(actor(), path, "private"):
            return redirect(address_of(page))
        if content.listing(actor(), path, take=0).total:
            return redirect(url_for("browse.tree", under=path))
    with site().links.locating(actor()) as locate:
        if page := locate(path or address):
            return redirect(address_of(page))
    words = address.rstrip("/").rpartition("/")[2]
    is_free = path and path.startswith("/") and may("edit") and actor().reach().covers(path)
    return render_template(
        "editor/missing.html",
        address=address,
        words=words.replace("-", " "),
        alike=content.suggest(actor(), words, (), 5) if words else [],
        free_path=path if is_free else None,
    ), 404


@editor.get("/content/suggestions")
def suggestions() -> str:
    types = [storable(alias) for alias in request.args.getlist("type")]
    items = site().content.suggest(actor(), query("q"), types)
    return render_template("editor/suggestions.html", items=items)


@editor.get("/content/<uuid:item_id>/links")
def links(item_id: UUID) -> str:
    """The editor's side panel fetches its part of this, so that it never waits for the index."""
    page, shown = site().content.get(actor(), item_id), paging()
    incoming = site().links.of_page(actor(), item_id, "incoming", seconds=0.1)
    outgoing = site().links.of_page(actor(), item_id, "outgoing", seconds=0)
    return draw(
        "links",
        page,
        paging=shown,
        linking=list(dict.fromkeys(link.path for link in incoming.items)),
        broken=[link for link in outgoing.items if link.status == "broken"],
        pending=incoming.pending,
        sets=site().content.pending_sets(actor(), item_id),
    )
