from dataclasses import dataclass
from typing import Annotated, Any
from uuid import UUID

from marshmallow.validate import Length, Range

from copydesk.accounts.actor import SpaceName
from copydesk.content.items import Item, ItemVersion
from copydesk.content.search import Hit
from copydesk.values import Listing
from copydesk_web.api.routing import Paging, Routes
from copydesk_web.context import actor, site
from copydesk_web.documents import Page

routes = Routes("content", __name__, description="Pages, their history and search.", scopes=("content",))


@dataclass(frozen=True, kw_only=True)
class _Where(Paging):
    path: Annotated[str | None, "Only the page at this path."] = None
    under: Annotated[str, "Only pages at or below this path."] = "/"
    space: SpaceName = "site"


@dataclass(frozen=True, kw_only=True)
class NewPage:
    path: str
    fields: dict[str, Any]
    space: SpaceName = "site"


@dataclass(frozen=True, kw_only=True)
class PageEdit:
    version: Annotated[int, "The version that was read."]
    fields: dict[str, Any]


@dataclass(frozen=True, kw_only=True)
class _Query:
    q: Annotated[str, Length(max=2000), "Plain words."] = ""
    take: Annotated[int, Range(0, 1000)] = 10
    space: SpaceName = "site"


@dataclass(frozen=True)
class Hits:
    items: list[Hit]
    pending: Annotated[int, "Pages that wait to be indexed. Keywords are indexed as a page is saved."] = 0


@routes.on("GET", "/content")
@routes.query(_Where)
@routes.lists(Page)
def listing(where: _Where) -> Listing[Item]:
    """List pages by path."""
    if where.path is None:
        return site().content.listing(actor(), where.under, where.space, where.skip, where.take)
    page = site().content.find(actor(), where.path, where.space)
    return Listing(1, [page]) if page else Listing(0, [])


@routes.on("POST", "/content")
@routes.body(NewPage)
@routes.gives(Page, 201)
def create(new: NewPage) -> Item:
    """Create a page."""
    return site().content.create(actor(), new.path, new.fields, new.space)


@routes.on("GET", "/content/<uuid:item_id>")
@routes.gives(Page)
def read(item_id: UUID) -> Item:
    """Read a page."""
    return site().content.get(actor(), item_id)


@routes.on("PATCH", "/content/<uuid:item_id>")
@routes.body(PageEdit)
@routes.gives(Page)
def edit(change: PageEdit, item_id: UUID) -> Item:
    """Set the fields named. A stale version gets 409."""
    return site().content.edit(actor(), item_id, change.version, change.fields)


@routes.on("GET", "/content/<uuid:item_id>/versions")
@routes.query(Paging)
@routes.lists(ItemVersion)
def versions(paging: Paging, item_id: UUID) -> Listing[ItemVersion]:
    """List a page's versions, newest first."""
    return site().content.versions(actor(), item_id, paging.skip, paging.take)


@routes.on("GET", "/search")
@routes.query(_Query)
@routes.gives(Hits)
def search(query: _Query) -> Hits:
    """Find pages, best first."""
    return Hits(site().content.search(actor(), query.q, query.space, query.take))
