"""A schedule as a form, in which nobody needs to know cron."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Annotated, Any
from zoneinfo import available_timezones

from marshmallow.validate import Range

from copydesk import InvalidInput, Schedule, to_json
from copydesk_web import kit

_REPEATS = {
    "once": "Once",
    "daily": "Every day",
    "weekdays": "Monday to Friday",
    "weekly": "Every week",
    "monthly": "Every month",
    "cron": "By a cron line",
    "created": "When a page is created",
    "published": "When a page is published",
}
_DAYS = {
    day[:3].upper(): day
    for day in ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
}
_TIMED = ("once", "daily", "weekdays", "weekly", "monthly")


@dataclass(frozen=True, kw_only=True)
class Typed:
    agent: str
    prompt: str = ""
    repeats: str = "weekly"
    date: str = ""
    weekday: str = "MON"
    day: Annotated[int, Range(1, 28)] = 1
    time: str = "09:00"
    cron: str = ""
    time_zone: str = ""
    name: str = ""
    each: list[str] = field(default_factory=list)
    inputs: dict[str, Any] = field(default_factory=dict)


def form_for(initial: Mapping[str, Any], agents: list[dict[str, Any]]) -> kit.Form[Typed]:
    names = {each["alias"]: each["name"] for each in agents}
    if "agent" in initial:
        names.setdefault(initial["agent"], initial["agent"])
    hints = {
        "agent": kit.Hint(
            options=_options(names), help="It works with your rights, your files and your mailbox."
        ),
        "prompt": kit.Hint(
            label="Task", widget="textarea", placeholder="Read the new price list in my inbox, and…"
        ),
        "repeats": kit.Hint(label="Runs", options=_options(_REPEATS), reshapes=True),
        "date": kit.Hint(widget="text", placeholder="2030-01-31", when=_if("once")),
        "weekday": kit.Hint(label="On", options=_options(_DAYS), when=_if("weekly")),
        "day": kit.Hint(
            label="On day", help="From 1 to 28. A cron line can name later ones.", when=_if("monthly")
        ),
        "time": kit.Hint(label="At", widget="text", when=_if(*_TIMED)),
        "cron": kit.Hint(
            label="Cron line",
            widget="text",
            help="Minute, hour, day, month and weekday: `*/30 8-18 * * MON-FRI`.",
            when=_if("cron"),
        ),
        "timeZone": kit.Hint(
            widget="text", suggestions=sorted(available_timezones()), when=_if(*_TIMED, "cron")
        ),
        "name": kit.Hint(widget="text", help="Empty means the start of the task."),
        "each": kit.Hint(
            label="Pages",
            help="Selectors, such as `under:/news`. The agent runs once for each page.",
            folded=True,
        ),
        "inputs": kit.Hint(label="A workflow's inputs", folded=True),
    }
    return kit.Form(Typed, initial, hints)


def spelled_out(schedule: Schedule) -> dict[str, Any]:
    return {key: value for key, value in to_json(schedule).items() if key != "id"} | _parts(schedule.when)


def schedule_of(typed: Typed, old: Schedule | None) -> Schedule:
    when = _when(typed)
    if old and old.when.startswith(f"{when}:") and typed.time_zone == old.time_zone:
        when = old.when  # The form does not show its seconds or offset.
    return Schedule(
        agent=typed.agent,
        when=when,
        prompt=typed.prompt,
        name=typed.name,
        time_zone=typed.time_zone,
        each=typed.each,
        inputs=typed.inputs,
        is_active=old is None or old.is_active,
    )


def _when(typed: Typed) -> str:
    if typed.repeats not in _TIMED:
        return typed.cron if typed.repeats == "cron" else typed.repeats
    clock = re.fullmatch(r"([01]?\d|2[0-3])[:.]([0-5]\d)", typed.time.strip())
    if clock is None:
        raise InvalidInput("The time is unclear.", errors={"time": ["Give a time such as 09:00 or 17:30."]})
    hour, minute = int(clock[1]), int(clock[2])
    if typed.repeats == "once":
        if not re.fullmatch(r"\d{4}-\d\d-\d\d", typed.date.strip()):
            raise InvalidInput("The date is unclear.", errors={"date": ["Give a date such as 2030-01-31."]})
        return f"{typed.date.strip()}T{hour:02}:{minute:02}"
    days = {
        "daily": "* * *",
        "weekdays": "* * MON-FRI",
        "weekly": f"* * {typed.weekday}",
        "monthly": f"{typed.day} * *",
    }
    return f"{minute} {hour} {days[typed.repeats]}"


def _parts(when: str) -> dict[str, Any]:
    if when.isalpha():
        return {"repeats": when}
    if " " not in when:
        at = datetime.fromisoformat(when)
        return {"repeats": "once", "date": f"{at:%Y-%m-%d}", "time": f"{at:%H:%M}"}
    minute, hour, days = when.split(" ", 2)
    forms: dict[str, dict[str, Any]] = {
        "* * *": {"repeats": "daily"},
        "* * MON-FRI": {"repeats": "weekdays"},
        **{f"* * {day}": {"repeats": "weekly", "weekday": day} for day in _DAYS},
        **{f"{day} * *": {"repeats": "monthly", "day": day} for day in range(1, 29)},
    }
    if minute.isdecimal() and hour.isdecimal() and days in forms:
        return forms[days] | {"time": f"{int(hour):02}:{int(minute):02}", "cron": when}
    return {"repeats": "cron", "cron": when}


def _options(labels: Mapping[str, str]) -> list[kit.Option]:
    return [kit.Option(*each) for each in labels.items()]


def _if(*repeats: str) -> Callable[[Mapping[str, Any]], bool]:
    return lambda typed: typed.get("repeats") in repeats
