"""Schedules by their short ids, and their times as their own clocks show them."""

from datetime import datetime
from zoneinfo import ZoneInfo

from copydesk import NotFound, SavedSchedule


def short_id(schedule: SavedSchedule) -> str:
    return str(schedule.id)[:8]


def named(known: list[SavedSchedule], given: str) -> SavedSchedule:
    """By the start of its id, or by its name."""
    wanted = given.strip().casefold()
    found = [
        each
        for each in known
        if each.name.casefold() == wanted or (len(wanted) >= 4 and str(each.id).startswith(wanted))
    ]
    if len(found) != 1:
        raise NotFound(
            f"{given[:100]!r} names {'more than one' if found else 'no'} schedule. List them for their ids."
        )
    return found[0]


def on_the_clock(moment: datetime, time_zone: str) -> str:
    return f"{moment.astimezone(ZoneInfo(time_zone)):%a %Y-%m-%d %H:%M}"


def standing(schedule: SavedSchedule) -> str:
    if not schedule.is_active:
        return "paused"
    return "active" if schedule.next_at or schedule.when.isalpha() else "over"
