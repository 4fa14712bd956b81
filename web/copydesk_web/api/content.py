from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Annotated, Any
from uuid import UUID

from marshmallow.validate import Length

from copydesk.accounts.actor import ReadableSpace, SpaceName
from copydesk.content.items import PAGE, Item, ItemVersion
from copydesk.values import Listing
from copydesk_web.api.routing import Paging, Routes
from copydesk_web.context import actor, site
from copydesk_web.documents import Page

routes = Routes("content", __name__, description="Pages, publishing and the bin.", scopes=("content",))

_TypeName = Annotated[str, Length(1, 100)]


@dataclass(frozen=True, kw_only=True)
class _Where(Paging):
    path: Annotated[str | None, "Only the page at this path."] = None
    under: Annotated[str, "Only pages at or below this path."] = "/"
    space: ReadableSpace = "site"


@dataclass(frozen=True, kw_only=True)
class NewPage:
    path: str
    fields: dict[str, Any]
    space: SpaceName = "site"
    type: _TypeName = PAGE


@dataclass(frozen=True, kw_only=True)
class PageEdit:
    version: Annotated[int, "The version that was read."]
    fields: dict[str, Any]
    type: _TypeName | None = None


@dataclass(frozen=True, kw_only=True)
class _AsRead:
    version: Annotated[int | None, "The version that was read. A later one gets 409."] = None


@dataclass(frozen=True, kw_only=True)
class Publication(_AsRead):
    at: Annotated[datetime | None, "When to publish it, in UTC unless it says. Default: now."] = None


@dataclass(frozen=True, kw_only=True)
class _InBin(Paging):
    space: SpaceName = "site"


@dataclass(frozen=True, kw_only=True)
class Restoration:
    path: Annotated[str | None, "Default: where it was."] = None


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
    return site().content.create(actor(), new.path, new.fields, new.space, new.type)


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
    return site().content.edit(actor(), item_id, change.version, change.fields, change.type)


@routes.on("GET", "/content/<uuid:item_id>/versions")
@routes.query(Paging)
@routes.lists(ItemVersion)
def versions(paging: Paging, item_id: UUID) -> Listing[ItemVersion]:
    """List a page's versions, newest first."""
    return site().content.versions(actor(), item_id, paging.skip, paging.take)


@routes.on("POST", "/content/<uuid:item_id>/publish")
@routes.body(Publication)
@routes.gives(Page)
def publish(asked: Publication, item_id: UUID) -> Item:
    """Publish a page as it is now, or schedule that."""
    at = asked.at and asked.at.replace(tzinfo=asked.at.tzinfo or UTC)
    return site().publishing.publish(actor(), [item_id], at, asked.version)[0]


@routes.on("POST", "/content/<uuid:item_id>/unpublish")
@routes.gives(Page)
def unpublish(item_id: UUID) -> Item:
    """Make a page a draft again, and cancel its schedule."""
    return site().publishing.unpublish(actor(), [item_id])[0]


@routes.on("DELETE", "/content/<uuid:item_id>")
@routes.query(_AsRead)
@routes.gives(Page)
def delete(read: _AsRead, item_id: UUID) -> Item:
    """Put a page in the bin."""
    return site().bin.put(actor(), item_id, read.version)


@routes.on("GET", "/bin")
@routes.query(_InBin)
@routes.lists(Page)
def binned(where: _InBin) -> Listing[Item]:
    """List deleted pages."""
    return site().bin.listing(actor(), where.space, where.skip, where.take)


@routes.on("POST", "/bin/<uuid:item_id>/restore")
@routes.body(Restoration)
@routes.gives(Page)
def restore(asked: Restoration, item_id: UUID) -> Item:
    """Bring a page back."""
    return site().bin.restore(actor(), item_id, asked.path)


@routes.on("DELETE", "/bin/<uuid:item_id>")
@routes.documents(204)
def purge(item_id: UUID) -> tuple[str, int]:
    """Remove a page for good, with its history."""
    site().bin.purge(actor(), [item_id])
    return "", 204
