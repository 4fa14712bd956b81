"""The routes at /api/schedules."""

from dataclasses import dataclass
from typing import Annotated
from uuid import UUID

from copydesk import Firing, SavedSchedule, Schedule
from copydesk_web import kit

routes = kit.Routes("schedules", description="Runs that start by themselves.", scopes=["chat"])


@dataclass(frozen=True)
class _Whose:
    everyone: Annotated[bool, "Whether to list other people's too. It takes an admin."] = False


@routes.on("GET", "", query=_Whose, gives=list[SavedSchedule])
def listing(query: _Whose) -> list[SavedSchedule]:
    """List the caller's schedules."""
    return kit.workbench().schedules.all(of_everyone=query.everyone)


@routes.on("POST", "", body=Schedule, gives=SavedSchedule, status=201)
def create(body: Schedule) -> SavedSchedule:
    """Make a schedule that runs as the caller."""
    return kit.workbench().schedules.save(body)


@routes.on("GET", "/<uuid:schedule_id>", gives=SavedSchedule)
def read(schedule_id: UUID) -> SavedSchedule:
    """Read a schedule."""
    return kit.workbench().schedules.get(schedule_id)


@routes.on("PUT", "/<uuid:schedule_id>", body=Schedule, gives=SavedSchedule)
def replace(schedule_id: UUID, body: Schedule) -> SavedSchedule:
    """Replace one of the caller's schedules. It takes what GET gave."""
    return kit.workbench().schedules.save(body, schedule_id)


@routes.on("DELETE", "/<uuid:schedule_id>")
def remove(schedule_id: UUID) -> None:
    """Remove a schedule and its log."""
    kit.workbench().schedules.remove(schedule_id)


@routes.on("GET", "/<uuid:schedule_id>/firings", gives=list[Firing])
def firings(schedule_id: UUID) -> list[Firing]:
    """List when a schedule was due and what came of it, newest first."""
    return kit.workbench().schedules.firings(schedule_id)


@routes.on("POST", "/<uuid:schedule_id>/firings", gives=Firing, status=202)
def run_now(schedule_id: UUID) -> Firing:
    """Run a schedule now, besides its own times."""
    return kit.workbench().schedules.run_now(schedule_id)
