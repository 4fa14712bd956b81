"""Understanding what a site answers, which is not always what WordPress meant to send."""

import contextlib
import json
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Any

from copydesk import CopydeskError, Forbidden, InvalidInput, unescape_html

Row = dict[str, Any]
"""One post, term or user, as the API gives it."""

_JSON_START = re.compile(r'\[?\{"|\[\]\s*\Z')
_WHOLE_PAGE = re.compile(r"\s*<(!doctype|html|head)", re.IGNORECASE)
_HIDDEN = re.compile(r"<(script|style)\b.*?(</\1>|\Z)|<[^<>]*>", re.DOTALL | re.IGNORECASE)
_ABOUT_ONE_POST = (400, 403, 404, 406, 409, 410, 413, 422, 501)


class Refused(InvalidInput):
    """The site will not do this one thing. `code` is WordPress's own, if it gave one."""


class Overwhelmed(CopydeskError):
    """The site failed, or said too much. It may manage if asked for less."""


@dataclass(frozen=True)
class Answer:
    status: int
    headers: Mapping[str, str]
    body: bytes

    def json(self, warn: Callable[[str], None]) -> Any:
        """Raise an error with cause and cure, unless WordPress did as it was asked."""
        if 300 <= self.status < 400:
            target = self.headers.get("location", "another address").partition("?")[0]
            raise CopydeskError(
                f"The site redirects to {target[:200]}, and the password is never sent after a redirect."
                " If that is the site, change the source's url."
            )
        text = self.body.decode(errors="replace").lstrip("\ufeff \t\r\n")
        value = _parsed(text, warn)
        if isinstance(value, dict) and "code" in value and "message" in value:
            # Once PHP has printed a notice, the status is 200 whatever happens.
            stated = value["data"].get("status") if isinstance(value.get("data"), dict) else None
            status = stated if isinstance(stated, int) else self.status
            raise _refusal(status, str(value["code"]), _gist(str(value["message"])))
        if value is None or self.status >= 400:
            kind = _error_type(self.status)
            raise kind(
                f"The site answered {self.status} with “{_gist(text) or 'nothing'}”, not with WordPress's"
                " JSON. Check the url, and whether a firewall, a login or a PHP error is in the way."
            )
        return value

    def time(self) -> datetime:
        """By the site's clock."""
        return _date(self.headers.get("date", "")) or datetime.now(UTC)

    def retry_after(self) -> float | None:
        given = self.headers.get("retry-after", "").strip()
        if re.fullmatch(r"[0-9]{1,9}", given):
            return int(given)
        return max((then - self.time()).total_seconds(), 0) if (then := _date(given)) else None


def as_rows(value: Any) -> list[Row]:
    if isinstance(value, list) and all(isinstance(r, dict) and isinstance(r.get("id"), int) for r in value):
        return value
    raise CopydeskError(
        "The site's answer is not what WordPress sends. Look for a plugin that alters its API."
    )


def visible_text(markup: str) -> str:
    return " ".join(unescape_html(_HIDDEN.sub(" ", markup)).split())


def _parsed(text: str, warn: Callable[[str], None]) -> Any:
    """None unless it holds JSON, perhaps among PHP's notices."""
    start = None if _WHOLE_PAGE.match(text) else _JSON_START.search(text)
    with contextlib.suppress(ValueError, RecursionError):
        if text.startswith(("{", "[")) or start:
            at = start.start() if start and not text.startswith(("{", "[")) else 0
            value, end = json.JSONDecoder().raw_decode(text, at)
            if noise := _gist(text[:at] + text[end:]):
                warn(f"The site prints “{noise}” around its answers. Turn PHP's display_errors off there.")
            return value
    return None


def _refusal(status: int, code: str, message: str) -> CopydeskError:
    if status == 401:
        return Forbidden(
            f"WordPress did not accept the sign-in: {message} Check the username, and make an application"
            " password in that user's profile. If both are right, the web server drops the"
            " Authorization header."
        )
    error = _error_type(status)(f"WordPress answered {status}: {message}")
    error.code = code
    return error


def _error_type(status: int) -> type[CopydeskError]:
    return Refused if status in _ABOUT_ONE_POST else Overwhelmed if status in (500, 504) else CopydeskError


def _gist(markup: str) -> str:
    text = visible_text(markup[:100_000])
    return text[:200] + "…" * (len(text) > 200)


def _date(text: str) -> datetime | None:
    with contextlib.suppress(ValueError, OverflowError):
        parsed = parsedate_to_datetime(text)
        return parsed if parsed.tzinfo else parsed.replace(tzinfo=UTC)
    return None
