"""Bringing the index up to date. Saving a page only puts it on the backlog."""

import contextlib
import logging
import math
import time
from collections.abc import Iterator, Sequence
from typing import Any

from copydesk.cancellation import Cancellation
from copydesk.content.items import Item
from copydesk.content.reach import KNOWLEDGE, Reach
from copydesk.links import keys
from copydesk.links.addresses import claims
from copydesk.links.candidates import names_linked
from copydesk.links.keys import Rank
from copydesk.links.layout import Layout, read_layout
from copydesk.links.outline import Outline, outline_of
from copydesk.links.scanning import Anchors
from copydesk.links.store import Indexed
from copydesk.links.targets import Target
from copydesk.storage import Database, UnitOfWork

BATCH = 40  # Python keeps the memory that the largest one took.
PATIENCE_SECONDS = 5.0
"""How long a request or a tool waits for the index."""

_SIGNATURE = "links.layout"

log = logging.getLogger(__name__)


def catch_up(database: Database, cancellation: Cancellation, deadline: float = math.inf) -> bool:
    """Returns False if another thread is at it, or may be."""
    with database.read() as uow:
        if not _is_behind(uow):
            return True
    lock = database.try_lock("links")
    if lock is None:
        return False
    try:
        while _index_some(database) and time.monotonic() < deadline:
            cancellation.check()
            if not lock.is_held():
                return False
    finally:
        lock.release()
    return True


@contextlib.contextmanager
def caught_up(database: Database, seconds: float | None = None) -> Iterator[tuple[UnitOfWork, bool]]:
    """A view of the index, and whether it is up to date. It is, unless that takes too long."""
    deadline = time.monotonic() + (PATIENCE_SECONDS if seconds is None else seconds)
    while True:
        with database.read() as uow:
            is_behind = _is_behind(uow)
            if not is_behind or time.monotonic() >= deadline:
                yield uow, not is_behind
                return
        if not catch_up(database, Cancellation(), deadline):
            time.sleep(0.05)


def pending(uow: UnitOfWork, reach: Reach) -> int:
    """For an index that is behind. Any page may be the one that a link leads to, so it is never 0."""
    return max(uow.backlog.count("links", reach), 1)


def loaded(document: dict[str, Any]) -> Outline:
    targets = [Target(*each) for each in document["targets"]]
    return Outline(document["root"], document["bases"], targets, Anchors(**document["anchors"]))


def entry_of(page: Item, layout: Layout, former_paths: Sequence[str] = (), post_id: str = "") -> Indexed:
    claimed = claims_or_path(page, layout, former_paths, post_id)
    if page.deleted:
        return Indexed(page.id, page.space, claimed, None, ())
    outline, names = outline_or_blank(page, layout)
    document = vars(outline) | {"anchors": vars(outline.anchors)}
    return Indexed(page.id, page.space, claimed, document, names)


def claims_or_path(
    page: Item, layout: Layout, former_paths: Sequence[str] = (), post_id: str = ""
) -> dict[str, Rank]:
    """One page that cannot be read must not stop the index for all."""
    try:
        return claims(page, layout.root_of(page.path), former_paths, post_id)
    except Exception:
        log.exception("The addresses of %s could not be read. Links find it by its path alone.", page.path)
        own = (key for key in (page.path, keys.FILE + page.path) if len(key) <= keys.MAX_KEY_LENGTH)
        return dict.fromkeys(own, Rank.DELETED if page.deleted else Rank.OWN)


def outline_or_blank(page: Item, layout: Layout) -> tuple[Outline, set[str]]:
    """With the names that it links to. A page that cannot be read has no links, and may have any anchor."""
    try:
        outline = outline_of(page, layout)
        return outline, names_linked(page.path, outline)
    except Exception:
        log.exception("The links in %s could not be read, and are not checked.", page.path)
        return Outline(layout.root_of(page.path), [], [], Anchors(is_open=True)), set()


def _is_behind(uow: UnitOfWork) -> bool:
    return bool(uow.backlog.next("links", 1)) or uow.memos.get(_SIGNATURE) != read_layout(uow).signature


def _index_some(database: Database) -> bool:
    """Pages are read outside the writing transaction, so that no editor waits for it."""
    with database.read() as uow:
        layout = read_layout(uow)
        is_same = uow.memos.get(_SIGNATURE) == layout.signature
        waiting = uow.backlog.next("links", BATCH) if is_same else {}
        pages = [page for page in uow.content.by_ids(waiting).values() if page.space != KNOWLEDGE]
        former = uow.links.former_paths([page.id for page in pages if page.version > 1])
        posts = uow.links.post_ids([page.id for page in pages if "permalink" in page.fields])
    if is_same and not waiting:
        return False
    indexed = [entry_of(page, layout, former.get(page.id, []), posts.get(page.id, "")) for page in pages]
    with database.write() as uow:
        if not is_same:
            uow.backlog.add_all("links")
            uow.memos.set(_SIGNATURE, layout.signature)
        uow.links.save(indexed)
        uow.backlog.done("links", waiting)
    return True
