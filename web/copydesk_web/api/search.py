from dataclasses import dataclass
from typing import Annotated

from marshmallow.validate import Length, Range

from copydesk.accounts.actor import ReadableSpace
from copydesk.search.hits import Hit
from copydesk_web.api.routing import Routes
from copydesk_web.context import actor, site

routes = Routes("search", __name__, description="Finding pages.", scopes=("content",))


@dataclass(frozen=True, kw_only=True)
class _Query:
    q: Annotated[str, Length(max=2000), "Plain words."] = ""
    take: Annotated[int, Range(0, 1000)] = 10
    space: ReadableSpace = "site"


@dataclass(frozen=True)
class Hits:
    items: list[Hit]
    pending: Annotated[int, "Pages that wait to be indexed. Keywords are indexed as a page is saved."] = 0


@routes.on("GET", "/search")
@routes.query(_Query)
@routes.gives(Hits)
def search(query: _Query) -> Hits:
    """Find pages, best first."""
    return Hits(site().search.find(actor(), query.q, query.space, query.take))
