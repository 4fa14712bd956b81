"""Reading the audit log and the sums of usage."""

from uuid import UUID

from copydesk import schemas
from copydesk.accounts.actor import Actor, Right
from copydesk.audit import retention
from copydesk.audit.analytics import Analytics
from copydesk.audit.entries import AuditEntry, change
from copydesk.audit.queries import AuditQuery
from copydesk.audit.timelines import Timelines
from copydesk.budgets.overview import Budgets
from copydesk.errors import NotFound
from copydesk.policy import POLICY_ID
from copydesk.storage import Database
from copydesk.values import Listing


class Audit:
    """Entries leave the log only by age, so that nobody can remove the one that concerns them."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self.analytics = Analytics(database)
        self.timelines = Timelines(database)
        self.budgets = Budgets(database)

    def listing(self, actor: Actor, query: AuditQuery, skip: int = 0, take: int = 100) -> Listing[AuditEntry]:
        """Newest first, without snapshots."""
        actor.require(Right.ADMINISTER)
        with self._database.read() as uow:
            return uow.audit.listing(query, skip, take)

    def get(self, actor: Actor, entry_id: UUID) -> AuditEntry:
        actor.require(Right.ADMINISTER)
        with self._database.read() as uow:
            entry = uow.audit.by_id(entry_id)
        if entry is None:
            raise NotFound(
                f"There is no audit entry {entry_id}. It may be older than the policy's auditDays."
            )
        return entry

    def clean_up(self, actor: Actor) -> retention.Removed:
        """Apply the policy's retention now."""
        actor.require(Right.ADMINISTER)
        removed = retention.clean_up(self._database)
        with self._database.write() as uow:
            uow.audit.save([change(actor, "policy.cleanup", POLICY_ID, **schemas.dump(removed))])
        return removed
