"""The page at an address, for a person who follows a link or looks at a preview."""

import dataclasses
from collections.abc import Callable
from uuid import UUID

from copydesk.accounts.actor import Actor
from copydesk.content.items import Item
from copydesk.content.reach import Reach
from copydesk.links.atlas import Atlas, Sheet
from copydesk.links.outline import Outline
from copydesk.links.resolving import Resolver
from copydesk.links.scanning import Anchors
from copydesk.links.targets import MAX_TARGET_LENGTH, Target
from copydesk.storage import UnitOfWork
from copydesk.values import storable

Locator = Callable[[str], Item | None]


def locator(uow: UnitOfWork, actor: Actor, origin: Item | None) -> Locator:
    reach = Reach(origin.space) if origin and origin.space == actor.private_space else actor.reach()
    atlas = Atlas(uow, reach.space)
    resolver = Resolver(atlas, reach)
    # Its other fields say where it is served, and its own links are not asked for.
    start = (
        atlas.sheet_of(dataclasses.replace(origin, fields=origin.fields | {"body": ""})) if origin else None
    )
    starts = [start] if start else [_top(root) for root in reversed(atlas.layout.roots)]

    def locate(address: str) -> Item | None:
        address = storable(address[:MAX_TARGET_LENGTH])
        if page := uow.content.at_paths(reach, [address]).get(address):  # The index may lag behind.
            return page
        for sheet in starts:
            verdict = resolver.follow(sheet, Target("", 1, address, "url", address))
            if verdict.passed and (page := _live(uow, verdict.passed[-1].item_id)):
                return page if reach.covers(page.path) else None
        return None

    return locate


def _top(root: str) -> Sheet:
    return Sheet(UUID(int=0), root or "/", Outline(root, [root], [], Anchors()))


def _live(uow: UnitOfWork, item_id: UUID) -> Item | None:
    page = uow.content.by_ids([item_id]).get(item_id)
    return page if page and not page.deleted else None
