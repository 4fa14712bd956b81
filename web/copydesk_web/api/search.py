from dataclasses import dataclass
from typing import Annotated

from marshmallow.validate import Range

from copydesk.accounts.actor import ReadableSpace
from copydesk.search.finder import LONGEST_QUERY
from copydesk.search.hits import Hit
from copydesk.search.service import IndexStatus
from copydesk.search.store import FailedItem
from copydesk.values import Listing
from copydesk_web.api.routing import Paging, Routes
from copydesk_web.context import actor, site

routes = Routes("search", __name__, description="Finding pages.", scopes=("content",))


@dataclass(frozen=True, kw_only=True)
class _Space:
    space: ReadableSpace = "site"


@dataclass(frozen=True, kw_only=True)
class _Query(_Space):
    q: Annotated[str, f"Plain words. The first {LONGEST_QUERY:,} characters count."] = ""
    take: Annotated[int, Range(0, 1000)] = 10


@dataclass(frozen=True, kw_only=True)
class _Failures(_Space, Paging):
    pass


@dataclass(frozen=True)
class Hits:
    items: list[Hit]
    pending: Annotated[
        int, "Items that wait to be indexed. A page's keywords are indexed as it is saved."
    ] = 0


@routes.on("GET", "/search")
@routes.query(_Query)
@routes.gives(Hits)
def search(query: _Query) -> Hits:
    """Find pages, best first."""
    pending = site().search.pending(actor(), query.space)  # First, so that 0 vouches for these hits.
    return Hits(site().search.find(actor(), query.q, query.space, query.take), pending)


@routes.on("GET", "/search/status")
@routes.query(_Space)
@routes.gives(IndexStatus)
def status(query: _Space) -> IndexStatus:
    """How far the index is."""
    return site().search.status(actor(), query.space)


@routes.on("GET", "/search/failures")
@routes.query(_Failures)
@routes.lists(FailedItem)
def failures(query: _Failures) -> Listing[FailedItem]:
    """The items that could not be indexed, and why."""
    return site().search.failures(actor(), query.space, query.skip, query.take)


@routes.on("POST", "/search/retry")
@routes.query(_Space)
@routes.gives(IndexStatus, 202)
def retry(query: _Space) -> IndexStatus:
    """Try again what failed."""
    site().search.retry(actor(), query.space)
    return site().search.status(actor(), query.space)


@routes.on("POST", "/search/rebuild")
@routes.gives(IndexStatus, 202)
def rebuild() -> IndexStatus:
    """Index everything afresh, while the old index goes on answering."""
    site().search.rebuild(actor())
    return site().search.status(actor())
