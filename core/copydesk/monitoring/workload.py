"""How much a whole site has to do, and who is there to do it."""

from dataclasses import dataclass

from copydesk.accounts.actor import Actor
from copydesk.errors import Forbidden
from copydesk.monitoring.store import Unfinished
from copydesk.storage import Database
from copydesk.values import now

MAX_COUNTED = 100_000


@dataclass(frozen=True)
class Workload:
    unfinished: Unfinished
    longest_wait_seconds: float
    workers: int


def read_workload(database: Database, actor: Actor, takeover_seconds: int) -> Workload:
    actor.require_scope("metrics", "admin")
    if not actor.is_admin:
        raise Forbidden(f"{actor.user.username} may not read the site's metrics. Use an admin's token.")
    with database.read() as uow:
        unfinished, members = uow.workload.unfinished(MAX_COUNTED), uow.crew.members()
    moment = now()
    return Workload(
        unfinished,
        max(0, (moment - (unfinished.queued_since or moment)).total_seconds()),
        sum((moment - each.seen_at).total_seconds() <= takeover_seconds for each in members),
    )
