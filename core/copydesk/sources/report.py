"""What a pull or push did, and how a source stands."""

import json
from dataclasses import dataclass, field
from datetime import datetime
from typing import Annotated, Literal
from uuid import UUID

from copydesk import schemas
from copydesk.errors import Clash
from copydesk.merging.merge import Side
from copydesk.storage import UnitOfWork
from copydesk.values import now, storable

MOST_REMEMBERED = 200
SIDES: dict[str | None, Side | None] = {"source": "theirs", "files": "theirs", "copydesk": "ours", None: None}
"""The words that users choose a side with."""


@dataclass(kw_only=True)
class SyncReport:
    """Pages are named by their paths. Whatever is listed as done is done, even after an error."""

    direction: Literal["pull", "push"]
    at: datetime = field(default_factory=now)
    created: list[str] = field(default_factory=list)
    updated: list[str] = field(default_factory=list)
    deleted: list[str] = field(default_factory=list)
    unchanged: int = 0
    skipped: Annotated[dict[str, str], "Why each could not be read or written."] = field(default_factory=dict)
    conflicts: Annotated[list[Clash], "These pages stay as they are on both sides."] = field(
        default_factory=list
    )
    warnings: list[str] = field(default_factory=list)
    error: Annotated[str | None, "Why it broke off. Repeating it does the rest."] = None

    def warn(self, text: str) -> None:
        self.warnings.append(storable(text))

    def summary(self) -> str:
        counts = {
            "new": len(self.created),
            "updated": len(self.updated),
            "unchanged": self.unchanged,
            "deleted": len(self.deleted),
            "skipped": len(self.skipped),
            "in conflict": len({clash.path for clash in self.conflicts}),
        }
        return ", ".join(f"{number:,} {word}" for word, number in counts.items() if number) or "nothing to do"


@dataclass(frozen=True, kw_only=True)
class Standing:
    origin: str | None = None
    """Known once it has been pulled from."""
    last_pull: SyncReport | None = None
    last_push: SyncReport | None = None


def read_standing(uow: UnitOfWork, source_id: UUID) -> Standing:
    return schemas.load(
        Standing, json.loads(uow.memos.get(f"source:{source_id}") or "{}"), "The source's state"
    )


def save_standing(uow: UnitOfWork, source_id: UUID, standing: Standing) -> None:
    """Only the start of each long list is kept."""
    document = schemas.dump(standing)
    for report in filter(None, (document["lastPull"], document["lastPush"])):
        report |= {name: part[:MOST_REMEMBERED] for name, part in report.items() if isinstance(part, list)}
        report["skipped"] = dict(list(report["skipped"].items())[:MOST_REMEMBERED])
    uow.memos.set(f"source:{source_id}", json.dumps(document))
