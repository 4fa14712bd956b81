"""Checking links, and moving a page without breaking them. The work is imported when it is first needed."""

import contextlib
import sys
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Literal
from uuid import UUID

from copydesk.accounts.actor import Actor, Right
from copydesk.cancellation import Cancellation
from copydesk.content.items import Item
from copydesk.content.lookup import changeable
from copydesk.content.paths import clean_path, page_path
from copydesk.content.reach import SITE, Reach
from copydesk.links.link import BrokenLinks, LinkReport, Move
from copydesk.storage import Database, UnitOfWork

if TYPE_CHECKING:
    from copydesk.links.locating import Locator
    from copydesk.links.moving import Ends


class Links:
    """A report waits some `seconds` for the index, and says how many pages are `pending` after that."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def catch_up(self, cancellation: Cancellation) -> None:
        """Index what waits."""
        from copydesk.links.indexing import catch_up

        catch_up(self._database, cancellation)

    def broken(
        self,
        actor: Actor,
        under: str = "/",
        skip: int = 0,
        take: int = sys.maxsize,
        *,
        ignore: Sequence[str] = (),
        seconds: float | None = None,
    ) -> BrokenLinks:
        """By path. A target that matches a pattern in `ignore` counts as unknown."""
        from copydesk.links.atlas import Atlas
        from copydesk.links.indexing import caught_up, pending
        from copydesk.links.survey import Survey

        reach, under = actor.reach(), clean_path(under)
        with caught_up(self._database, seconds) as (uow, is_current):
            links, counts = Survey(Atlas(uow, SITE), reach).broken(under, ignore, skip, take)
            return BrokenLinks(
                total=counts["broken"],
                items=links,
                pending=0 if is_current else pending(uow, reach),
                ok=counts["ok"],
                external=counts["external"],
                unknown=counts["unknown"],
            )

    def of_page(
        self,
        actor: Actor,
        item_id: UUID,
        direction: Literal["outgoing", "incoming"],
        skip: int = 0,
        take: int = sys.maxsize,
        *,
        seconds: float | None = None,
    ) -> LinkReport:
        from copydesk.links.atlas import Atlas
        from copydesk.links.indexing import caught_up, pending
        from copydesk.links.survey import Survey

        with caught_up(self._database, seconds) as (uow, is_current):
            page = changeable(uow, actor, item_id)
            reach = actor.reach() if page.space == SITE else Reach(page.space)
            survey = Survey(Atlas(uow, page.space), reach)
            found = survey.outgoing(page) if direction == "outgoing" else survey.incoming([page])
            return LinkReport(
                total=len(found),
                items=[survey.link(each) for each in found[skip : skip + take]],
                pending=0 if is_current else pending(uow, reach),
            )

    @contextlib.contextmanager
    def locating(self, actor: Actor, origin: Item | None = None) -> Iterator["Locator"]:
        """Gives what finds the page that a link in `origin` arrives at. It does not wait for the index."""
        from copydesk.links.locating import locator

        with self._database.read() as uow:
            yield locator(uow, actor, origin)

    def move(
        self, actor: Actor, path: str, new_path: str, *, redirect: bool = False, seconds: float | None = None
    ) -> Move:
        """Move the pages at and below a path. If that has been done, `redirect` still adds theirs."""
        from copydesk.links.moving import move

        actor.require(Right.EDIT)
        ends = SITE, page_path(path), page_path(new_path)
        return move(self._database, actor, lambda _: ends, redirect, seconds)

    def move_page(self, actor: Actor, item_id: UUID, version: int, path: str, *, redirect: bool) -> Move:
        """Provided that nobody has saved since `version`. Its own path repeats its last move."""
        from copydesk.links.moving import move

        actor.require(Right.EDIT)
        new_path = page_path(path)

        def ends_in(uow: UnitOfWork) -> "Ends":
            page = changeable(uow, actor, item_id, version)
            if page.path == new_path and redirect:
                for old_path in uow.links.former_paths([page.id]).get(page.id, [])[:1]:
                    if not uow.content.headings(Reach(page.space, (old_path,))):
                        return page.space, old_path, new_path
            return page.space, page.path, new_path

        return move(self._database, actor, ends_in, redirect)
