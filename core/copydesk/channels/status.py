"""How a channel is doing, as any process of the site can read it."""

from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any

from copydesk import schemas
from copydesk.channels import memos
from copydesk.channels.channel import Channel
from copydesk.channels.settings import stored
from copydesk.storage import UnitOfWork
from copydesk.values import now

HEARTBEAT = timedelta(seconds=5)
SILENCE = 4 * HEARTBEAT
"""After so long without a report, its process has died."""
OFF, STARTING, FAILED = "off", "conn", "err"


@dataclass(frozen=True, kw_only=True)
class Report:
    phase: str = OFF
    detail: str = ""
    facts: dict[str, Any] = field(default_factory=dict)
    busy: str = ""
    """What a restart would cut off."""
    has_ended: bool = False
    """Whether it waits to be started again. One that reports a fault itself still takes orders."""
    start: str = ""
    """As in its settings when it began."""
    at: datetime | None = None


def last_report(uow: UnitOfWork, channel: Channel[Any]) -> Report | None:
    """None unless a living process has made one."""
    report = schemas.load(Report, memos.read(uow, "status", channel.id), "The channel's status")
    return report if report.at and now() - report.at < SILENCE else None


def current(uow: UnitOfWork, channel: Channel[Any]) -> Report:
    settings, report = stored(uow, channel), last_report(uow, channel)
    if not settings.common.enabled:
        return Report()
    if report and report.start == settings.start:
        return report
    return Report(phase=STARTING, detail="It waits for a server or a worker to start it.")


def save(uow: UnitOfWork, channel: Channel[Any], report: Report) -> None:
    memos.write(uow, "status", channel.id, memo=schemas.dump(report))
