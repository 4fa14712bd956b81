from collections.abc import Sequence
from typing import Any
from uuid import UUID

from copydesk.audit.entries import AuditEntry, AuditStatus
from copydesk.values import storable
from copydesk_persistence.store import Store
from copydesk_persistence.tables import audit_log


class SqlAudit(Store):
    def save(self, entries: Sequence[AuditEntry]) -> None:
        self._put(audit_log, [_stored(entry) for entry in entries], "id")

    def abandon(self, run_id: UUID) -> None:
        entry = audit_log.c
        self._connection.execute(
            audit_log.update()
            .where(entry.run_id == run_id, entry.status == AuditStatus.RUNNING)
            .values(
                status=AuditStatus.FAILED,
                error_category="interrupted",
                error_message="Its process died, so its outcome is unknown.",
            )
        )


def _stored(entry: AuditEntry) -> dict[str, Any]:
    return {name: storable(value) if isinstance(value, str) else value for name, value in vars(entry).items()}
