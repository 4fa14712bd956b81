"""The latest check of the whole site's links. A large site takes seconds, which a page cannot wait."""

import logging
import threading
import time
from dataclasses import dataclass

from copydesk.accounts.actor import Actor
from copydesk.content.reach import Reach
from copydesk.links.link import BrokenLinks
from copydesk.links.service import Links
from copydesk.storage import Database

MAX_LISTED = 1000
MAX_REPORTS = 20
MAX_AGE_SECONDS = 600
"""A source's settings can move addresses without a page being saved."""
PATIENCE_SECONDS = 0.05

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class _Kept:
    report: BrokenLinks
    saves: int
    made_at: float


class LinkReports:
    def __init__(self, database: Database, links: Links) -> None:
        self._database = database
        self._links = links
        self._kept: dict[Reach, _Kept] = {}
        self._checking = threading.Lock()

    def latest(self, actor: Actor) -> tuple[BrokenLinks | None, bool]:
        """The last report on what the actor reaches, and whether a newer one is worth asking again for."""
        with self._database.read() as uow:
            saves = uow.content.saves()
        if self._is_outdated(actor, saves) and self._checking.acquire(blocking=False):
            thread = threading.Thread(
                target=self._check, args=(actor, saves), name="link-report", daemon=True
            )
            thread.start()
            thread.join(PATIENCE_SECONDS)
        kept = self._kept.get(actor.reach())
        return kept.report if kept else None, self._is_outdated(actor, saves)

    def _is_outdated(self, actor: Actor, saves: int) -> bool:
        kept = self._kept.get(actor.reach())
        if kept is None or kept.report.pending:
            return True
        return kept.saves != saves or time.monotonic() - kept.made_at > MAX_AGE_SECONDS

    def _check(self, actor: Actor, saves: int) -> None:
        try:
            kept = _Kept(self._links.broken(actor, take=MAX_LISTED), saves, time.monotonic())
            self._kept = dict(list(self._kept.items())[-MAX_REPORTS:]) | {actor.reach(): kept}
        except Exception:
            log.exception("The links could not be checked.")
        finally:
            self._checking.release()
