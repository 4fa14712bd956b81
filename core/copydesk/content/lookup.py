"""Finding an item that an actor may see."""

from uuid import UUID

from copydesk.accounts.actor import Actor
from copydesk.content.items import Item
from copydesk.content.reach import KNOWLEDGE, Reach
from copydesk.content.schema import TypeAt
from copydesk.errors import Conflict, NotFound
from copydesk.storage import UnitOfWork


def readable(uow: UnitOfWork, actor: Actor, item_id: UUID) -> Item:
    item = uow.content.by_ids([item_id]).get(item_id)
    if item and not item.deleted and item.space == KNOWLEDGE and actor.reach("knowledge").covers(item.path):
        return item
    return _reached(actor, item_id, item, deleted=False)


def changeable(uow: UnitOfWork, actor: Actor, item_id: UUID, version: int | None = None) -> Item:
    """Provided, given a version, that nobody has saved since."""
    item = _reached(actor, item_id, uow.content.by_ids([item_id]).get(item_id), deleted=False)
    if version not in (None, item.version):
        raise Conflict(
            f"{item.path} is at version {item.version}, not {version}. Read it again, then repeat the edit."
        )
    return item


def binned(uow: UnitOfWork, actor: Actor, item_id: UUID) -> Item:
    return _reached(actor, item_id, uow.content.by_ids([item_id]).get(item_id), deleted=True)


def require_free(uow: UnitOfWork, actor: Actor, space: str, path: str) -> None:
    actor.require_path(space, path)
    if uow.content.at_paths(Reach(space), [path]):
        raise Conflict(f"There is already a page at {path}. Edit it, or choose another path.")


def types_at(uow: UnitOfWork, actor: Actor, space: str) -> TypeAt:
    def type_at(path: str) -> str | None:
        page = uow.content.at_paths(Reach(space), [path]).get(path)
        return page.type if page and actor.reaches(space, path) else None

    return type_at


def _reached(actor: Actor, item_id: UUID, item: Item | None, *, deleted: bool) -> Item:
    if item is None or item.deleted != deleted or not actor.reaches(item.space, item.path):
        raise NotFound(f"There is no page with the id {item_id}{' in the bin' * deleted}.")
    return item
