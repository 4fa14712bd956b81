"""What an agent can do with its user's schedules."""

import dataclasses
import functools
from datetime import UTC, datetime
from typing import Any

from copydesk import InvalidInput, SavedSchedule, Schedule, ToolContext, tool

from .naming import named, on_the_clock, short_id, standing

PER_PAGE = 20
_FIRINGS_SHOWN = 10

_scheduling = functools.partial(
    tool, scope="schedules", scope_aliases=["TaskSchedulerTool"], availability="core"
)


@_scheduling()
def set_schedule(
    context: ToolContext,
    when: str = "",
    prompt: str = "",
    id: str = "",
    name: str = "",
    time_zone: str = "",
    agent: str = "",
) -> dict[str, Any]:
    """Have a task done later or regularly, as the user. With an id, change that schedule and resume it.

    Args:
        when: 2027-03-01 09:00, `in 2 hours`, cron (`0 9 * * MON`), or `created` or `published` to run on
            such pages.
        prompt: The whole task. The run will not see this conversation.
        time_zone: Default: the user's.
        agent: Default: you.
    """
    given = {"when": when, "prompt": prompt, "name": name, "time_zone": time_zone, "agent": agent}
    changes: dict[str, Any] = {key: value for key, value in given.items() if value.strip()}
    known = context.schedules.all()
    if id:
        old = named(known, id)
        return _told(context.schedules.save(dataclasses.replace(old, **changes, is_active=True), old.id))
    if not when.strip():
        raise InvalidInput("Say when it is to run, or give the id of the schedule to change.")
    new = dataclasses.replace(Schedule(agent=context.agent, when=when), **changes)
    return _told(next((each for each in known if _repeats(new, each)), None) or context.schedules.save(new))


@_scheduling()
def list_schedules(context: ToolContext, id: str = "", page: int = 1) -> dict[str, Any]:
    """List the user's schedules and the time now. With an id, that one's task and latest runs."""
    known, zone = context.schedules.all(), context.schedules.time_zone()
    if id:
        schedule = named(known, id)
        runs = [
            {
                "at": on_the_clock(each.at, schedule.time_zone),
                "status": each.status or "not run",
                "note": each.note,
            }
            for each in context.schedules.firings(schedule.id, _FIRINGS_SHOWN)
        ]
        return _told(schedule) | {"prompt": schedule.prompt, "latestRuns": runs}
    start = (max(page, 1) - 1) * PER_PAGE
    more = {"more": f"Ask for page {max(page, 1) + 1}."} if len(known) > start + PER_PAGE else {}
    listed = list(map(_told, known[::-1][start : start + PER_PAGE]))
    return {"now": f"{on_the_clock(datetime.now(UTC), zone)} {zone}", "schedules": listed, **more}


@_scheduling()
def cancel_schedule(context: ToolContext, id: str) -> str:
    """Stop a schedule from running again."""
    # Paused and not removed, so that the user can take it back.
    schedule = context.schedules.pause(named(context.schedules.all(), id).id)
    return f"{schedule.name!r} is paused, and will not run. The user can remove it on the Schedules page."


def _repeats(new: Schedule, known: SavedSchedule) -> bool:
    """A run whose prompt says "every Monday" may ask for its own schedule each time."""
    same = (new.agent, new.prompt, new.when.casefold()) == (known.agent, known.prompt, known.when.casefold())
    return same and known.is_active and new.time_zone in ("", known.time_zone)


def _told(schedule: SavedSchedule) -> dict[str, Any]:
    return {
        "id": short_id(schedule),
        "name": schedule.name,
        "agent": schedule.agent,
        "when": schedule.in_words,
        "timeZone": schedule.time_zone,
        "state": standing(schedule),
        "next": schedule.next_at and on_the_clock(schedule.next_at, schedule.time_zone),
    }
