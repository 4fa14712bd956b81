"""Telling plugins when the files in a folder of a workspace have changed."""

import logging
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING
from uuid import UUID

from copydesk.accounts.actor import Actor
from copydesk.cancellation import Cancellation, Cancelled

if TYPE_CHECKING:
    from copydesk.belongings.lockers import Lockers
    from copydesk.workbench.bench import Workbench

log = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class Watcher:
    """A server calls `changed` for each user with files in `folder`: as it starts, and after any change."""

    id: str
    folder: str
    changed: Callable[["Workbench", Cancellation], None]


class Watch:
    """It polls, since a folder that machines share tells none of them what the others write."""

    def __init__(
        self, lockers: "Lockers", watchers: Iterable[Watcher], workbench: Callable[[Actor], "Workbench"]
    ) -> None:
        self._lockers = lockers
        self._watchers = list(watchers)
        self._workbench = workbench
        self._seen: dict[tuple[str, UUID], int] = {}

    def look(self, stopping: Cancellation) -> None:
        for user_id in self._lockers.owners():
            for watcher in self._watchers:
                stopping.check()
                state = hash(frozenset(self._lockers.disk(user_id).walk(watcher.folder)))
                if state != self._seen.get((watcher.id, user_id), hash(frozenset())):
                    self._seen[watcher.id, user_id] = state
                    self._tell(watcher, user_id, stopping)

    def _tell(self, watcher: Watcher, user_id: UUID, stopping: Cancellation) -> None:
        with self._lockers.database.read() as uow:
            user = uow.accounts.user(user_id)
        try:
            if user and user.is_active:
                watcher.changed(self._workbench(Actor(user)), stopping)
        except Cancelled:
            raise
        except Exception:
            log.exception("The watcher %s failed for the user %s.", watcher.id, user_id)
