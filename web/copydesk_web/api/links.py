from dataclasses import dataclass
from typing import Annotated
from uuid import UUID

from copydesk.links.link import BrokenLinks, LinkReport, Move
from copydesk_web.api.routing import Paging, Routes
from copydesk_web.context import actor, site

routes = Routes("links", __name__, description="Where pages point, and moving them.", scopes=("content",))


@dataclass(frozen=True, kw_only=True)
class _Under(Paging):
    under: Annotated[str, "Only links in the pages at or below this path."] = "/"


@dataclass(frozen=True, kw_only=True)
class PageMove:
    version: Annotated[int, "The version that was read."]
    path: Annotated[str, "Where it goes. With its present path, only its last move's redirect is added."]
    redirect: Annotated[bool, "Whether each moved page keeps its old address."] = False


@routes.on("GET", "/links/broken")
@routes.query(_Under)
@routes.gives(BrokenLinks)
def broken(where: _Under) -> BrokenLinks:
    """List broken links, by the path of their page."""
    return site().links.broken(actor(), where.under, where.skip, where.take)


@routes.on("GET", "/links/from/<uuid:item_id>")
@routes.query(Paging)
@routes.gives(LinkReport)
def outgoing(paging: Paging, item_id: UUID) -> LinkReport:
    """List the links in a page."""
    return site().links.of_page(actor(), item_id, "outgoing", paging.skip, paging.take)


@routes.on("GET", "/links/to/<uuid:item_id>")
@routes.query(Paging)
@routes.gives(LinkReport)
def incoming(paging: Paging, item_id: UUID) -> LinkReport:
    """List the links that lead to a page."""
    return site().links.of_page(actor(), item_id, "incoming", paging.skip, paging.take)


@routes.on("POST", "/content/<uuid:item_id>/move")
@routes.body(PageMove)
@routes.gives(Move)
def move(asked: PageMove, item_id: UUID) -> Move:
    """Move a page and all below it. A stale version gets 409."""
    return site().links.move_page(actor(), item_id, asked.version, asked.path, redirect=asked.redirect)
