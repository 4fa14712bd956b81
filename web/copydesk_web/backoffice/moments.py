"""Times as the user's clock shows them. A script tells the server the browser's time zone."""

import contextlib
from datetime import UTC, datetime, tzinfo
from zoneinfo import ZoneInfo

from flask import request

from copydesk.errors import InvalidInput


def zone() -> tzinfo:
    """A form names the zone that it was drawn in, which the cookie may have changed from since."""
    with contextlib.suppress(KeyError, ValueError, OSError):
        return ZoneInfo(request.form.get("_zone") or request.cookies["zone"])
    return UTC


def local(moment: datetime, pattern: str = "%Y-%m-%dT%H:%M") -> str:
    """By default, as a `datetime-local` control takes it."""
    try:
        return moment.astimezone(zone()).strftime(pattern)
    except OverflowError:  # Within hours of the year 1 or 10000.
        return moment.strftime(pattern)


def parse_local(text: str) -> datetime:
    try:
        moment = datetime.fromisoformat(text.strip())
        return moment.replace(tzinfo=moment.tzinfo or zone()).astimezone(UTC)
    except (ValueError, OverflowError) as error:
        raise InvalidInput("Give a date and a time, such as 2030-01-31 09:00.") from error
