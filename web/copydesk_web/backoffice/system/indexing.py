"""How far the search index is, and what it failed on."""

from flask import render_template, url_for
from flask.typing import ResponseReturnValue

from copydesk.accounts.actor import ReadableSpace
from copydesk.search.indexes import uses_vectors
from copydesk.sources.definition import SOURCE
from copydesk_web.backoffice.pages import done, paging
from copydesk_web.backoffice.system.blueprint import pages
from copydesk_web.backoffice.system.sources import shown
from copydesk_web.context import actor, site

_SPACES: tuple[ReadableSpace, ...] = ("site", "knowledge")


@pages.get("/indexing")
def indexing() -> str:
    search, page = site().search, paging()
    knowledge_types = [kind.id for kind in site().registry.sources.values() if kind.is_knowledge]
    folders = [
        shown(document)
        for name in knowledge_types
        for document in site().definitions.listing(actor(), SOURCE, filters={"type": name}).items
    ]
    states = {space: search.status(actor(), space) for space in _SPACES}
    failing = [space for space in _SPACES if states[space].failed]
    return render_template(
        "system/indexing.html",
        states=states,
        failures={space: search.failures(actor(), space, page.skip, page.take) for space in failing},
        uses_vectors=uses_vectors(site().config),
        backend=search.backend(),
        knowledge_types=knowledge_types,
        folders=folders,
        page=page,
    )


@pages.post("/indexing/retry")
def retry_indexing() -> ResponseReturnValue:
    for space in _SPACES:
        site().search.retry(actor(), space)
    return done("What failed is being tried again.", url_for(".indexing"))


@pages.post("/indexing/rebuild")
def rebuild_index() -> ResponseReturnValue:
    site().search.rebuild(actor())
    return done("The index is being rebuilt. The old one answers meanwhile.", url_for(".indexing"))
