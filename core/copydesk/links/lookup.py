"""Finding the page that an address of the site leads to."""

from uuid import UUID

from copydesk.content.reach import SITE, Reach
from copydesk.links.atlas import Atlas, Sheet
from copydesk.links.outline import Outline
from copydesk.links.resolving import Resolver
from copydesk.links.scanning import Anchors
from copydesk.links.targets import MAX_TARGET_LENGTH, Target
from copydesk.storage import UnitOfWork
from copydesk.values import storable


def item_at(uow: UnitOfWork, address: str) -> UUID | None:
    """The site's item at a permalink, an old address or a path, after any redirects.

    It does not wait for the index, and checks no rights: the caller decides who may see the item.
    """
    atlas = Atlas(uow, SITE)
    resolver, address = Resolver(atlas, Reach(SITE)), storable(address[:MAX_TARGET_LENGTH])
    for root in reversed(atlas.layout.roots):
        visitor = Sheet(UUID(int=0), f"{root}/index", Outline(root, [], [], Anchors()))
        if end := resolver.follow(visitor, Target("", 1, address, "rooted", address)).end:
            return end.item_id
    return None
