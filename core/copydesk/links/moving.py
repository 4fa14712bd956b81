"""A person's own move of a page, which needs no review."""

import dataclasses
from collections.abc import Callable
from uuid import UUID

from copydesk.accounts.actor import Actor
from copydesk.content.history import add_versions
from copydesk.content.items import Item
from copydesk.content.paths import is_within, page_path
from copydesk.content.reach import Reach
from copydesk.errors import Conflict, InvalidInput, NotFound, with_command
from copydesk.links.atlas import Atlas
from copydesk.links.indexing import caught_up, pending
from copydesk.links.link import Move, MovedPage
from copydesk.links.redirects import with_redirects
from copydesk.links.survey import Survey
from copydesk.storage import Database, UnitOfWork

Ends = tuple[str, str, str]
"""A space, and the old and new path in it."""


def move(
    database: Database,
    actor: Actor,
    ends_in: Callable[[UnitOfWork], Ends],
    redirect: bool,
    seconds: float | None = None,
) -> Move:
    """`ends_in` is asked again inside the transaction, and raises if the move may not be made."""
    with caught_up(database, seconds) as (uow, is_current):
        space, path, new_path = ends_in(uow)
        reach = actor.reach("private" if space == actor.private_space else "site")
        before, after, _ = _plan(uow, actor, (space, path, new_path), redirect)
        now, then = Survey(Atlas(uow, space), reach), Survey(Atlas(uow, space, after), reach)
        broken = now.broken_in(then, before)
        waiting = 0 if is_current else pending(uow, reach)
    with database.write() as uow:
        before, after, redirects = _plan(uow, actor, ends_in(uow), redirect)
        changed = [new for old, new in zip(before, after, strict=True) if old != new]
        saved = {page.id: page for page in add_versions(uow, actor, changed, "content.edit")}
    pages = [MovedPage(id=p.id, path=p.path, version=saved.get(p.id, p).version) for p in after]
    return Move(pages=pages, redirects=redirects, broken=broken, pending=waiting)


def _plan(uow: UnitOfWork, actor: Actor, ends: Ends, redirect: bool) -> tuple[list[Item], list[Item], int]:
    space, path, new_path = ends
    actor.require_path(space, path)
    actor.require_path(space, new_path)
    if is_within(new_path, path):
        raise InvalidInput(f"{path} cannot move into itself. Choose a path outside it.")
    if before := _below(uow, space, path):
        old_paths = {page.id: page.path for page in before}
        moved = [dataclasses.replace(p, path=page_path(new_path + p.path.removeprefix(path))) for p in before]
        for taken in uow.content.at_paths(Reach(space), [page.path for page in moved]):
            raise Conflict(f"There is already a page at {taken}. Choose another path.")
    else:
        before = moved = _below(uow, space, new_path) if redirect else []
        old_paths = _moved_already(uow, moved, path, new_path)
    after = with_redirects(uow, moved, old_paths) if redirect else moved
    return before, after, sum(a.fields != b.fields for a, b in zip(moved, after, strict=True))


def _below(uow: UnitOfWork, space: str, path: str) -> list[Item]:
    """Fetched by their ids, so that a writing transaction locks them."""
    ids = [heading.id for heading in uow.content.headings(Reach(space, (path,)))]
    pages = (p for p in uow.content.by_ids(ids).values() if is_within(p.path, path) and not p.deleted)
    return sorted(pages, key=lambda page: page.path)


def _moved_already(uow: UnitOfWork, pages: list[Item], path: str, new_path: str) -> dict[UUID, str]:
    """Making a move again, with a redirect, takes up the offer of one."""
    former = uow.links.former_paths([page.id for page in pages])
    wanted = {page.id: path + page.path.removeprefix(new_path) for page in pages}
    if found := {item_id: old for item_id, old in wanted.items() if old in former.get(item_id, ())}:
        return found
    raise with_command(NotFound(f"There is no page at {path}."), "`copydesk content search` finds paths.")
