"""What a `when` means. Times are those on the wall, so that nine stays nine when the clocks change."""

import contextlib
import os
import re
from datetime import UTC, datetime, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo, available_timezones

from copydesk.errors import InvalidInput
from copydesk.wording import suggestion

CREATED, PUBLISHED = TRIGGERS = ("created", "published")
MAX_AHEAD = timedelta(days=3660)

_DELAY = r"in (\d{1,6}|an?) (minute|min|hour|day|week)s?"
_DATE = r"\d{4}-\d\d-\d\d"
_FORMS = (
    "Give a time as 2027-03-01 09:00, `in 2 hours`, a cron line such as `0 9 * * MON`, created or published."
)


def zone_named(name: str) -> ZoneInfo:
    known = {each.casefold(): each for each in available_timezones()}
    if found := known.get(name.strip().replace(" ", "_").casefold()):
        return ZoneInfo(found)
    hint = suggestion(name, known.values()) if "/" in name else "Give one such as Europe/Paris."
    raise _refused("timeZone", f"{name!r} is no time zone. {hint}")


def machines_zone() -> str:
    linked = str(Path("/etc/localtime").resolve()).partition("zoneinfo/")[2]
    with contextlib.suppress(InvalidInput):
        return zone_named(os.environ.get("TZ", "").removeprefix(":") or linked or "UTC").key
    return "UTC"


def settled(when: str, zone: ZoneInfo, moment: datetime) -> str:
    """In the form that is stored. A single time carries its offset, since a wall may show it twice."""
    text = " ".join(when.split())
    if text.lower() in TRIGGERS:
        return text.lower()
    try:
        if delay := re.fullmatch(_DELAY, text.lower()):
            unit = "minute" if delay[2] == "min" else delay[2]
            span = timedelta(**{f"{unit}s": int(delay[1]) if delay[1].isdigit() else 1})
            at = (moment.astimezone(zone) if unit in ("day", "week") else moment) + span
        elif re.match(rf"{_DATE}[T ]\d", text):
            at = datetime.fromisoformat(re.sub(r"(?<=[T ])(?=\d:)", "0", text))
        else:
            return _checked_cron(text)
        at = (at if at.tzinfo else at.replace(tzinfo=zone)).astimezone(UTC)
        spelled = at.astimezone(zone).isoformat(timespec="seconds")
    except (ValueError, OverflowError) as error:
        raise _refused("when", f"{text!r} is no time. {_FORMS}") from error
    if at - moment > MAX_AHEAD:
        raise _refused("when", "A time may be ten years ahead.")
    return spelled


def next_time(when: str, zone: ZoneInfo, after: datetime) -> datetime | None:
    """An hour that the clocks skip is made up for in the next. One that they repeat counts the first time."""
    if when in TRIGGERS:
        return None
    if is_once(when):
        at = datetime.fromisoformat(when).astimezone(UTC)
        return at if at > after else None
    from cronsim import CronSim

    on_the_wall = CronSim(when, after.astimezone(zone).replace(tzinfo=None))
    times = (each.replace(tzinfo=zone, fold=0).astimezone(UTC) for each in on_the_wall)
    return next((at for at in times if at > after), None)


def is_once(when: str) -> bool:
    return re.match(_DATE, when) is not None


def in_words(when: str) -> str:
    if when in TRIGGERS:
        return f"When pages are {when}"
    if is_once(when):
        return f"Once, on {datetime.fromisoformat(when):%A %Y-%m-%d at %H:%M}"
    from cronsim import CronSim

    return CronSim(when, datetime.now(UTC)).explain()


def _checked_cron(text: str) -> str:
    from cronsim import CronSim, CronSimError

    if len(text.split()) != 5:
        raise _refused("when", f"{text!r} does not say when. {_FORMS}")
    try:
        CronSim(text, datetime.now(UTC))
    except CronSimError as error:
        raise _refused("when", f"{text!r} is no cron line: {str(error).lower()}. {_FORMS}") from error
    return text.upper()


def _refused(field: str, message: str) -> InvalidInput:
    return InvalidInput(message, errors={field: [message]})
