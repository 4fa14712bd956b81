"""What many views do alike: paging, reading the query, and answering a button."""

import contextlib
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal
from urllib.parse import quote, unquote, urlencode

from flask import flash, redirect, request
from werkzeug.wrappers import Response

from copydesk.accounts.actor import Right
from copydesk.errors import CopydeskError, Forbidden, NotFound
from copydesk.values import storable
from copydesk_web.context import actor

PER_PAGE = 50
MAX_NOTICE_LENGTH = 600  # A notice travels in the session's cookie.

_OWN_PAGE = re.compile(r"/(?!/)[\w/?=&.%-]*", re.ASCII)


@dataclass(frozen=True)
class Paging:
    number: int
    take: int

    @property
    def skip(self) -> int:
        return (self.number - 1) * self.take

    def last(self, total: int) -> int:
        return math.ceil(total / self.take)


def paging(take: int = PER_PAGE) -> Paging:
    return Paging(min(max(request.args.get("page", 1, int), 1), 1_000_000), take)


def query(name: str, default: str = "") -> str:
    """A parameter of the address, fit to be handed to a database."""
    return storable(request.args.get(name, default)[:1000]).strip()


def with_query(**changes: Any) -> str:
    """This page's address with other parameters. None drops one. Unless it is named, paging starts again."""
    kept = [(name, value) for name, value in request.args.items(multi=True) if name not in {"page", *changes}]
    added = [(name, value) for name, value in changes.items() if value not in (None, "")]
    return f"{quote(request.script_root + request.path)}?{urlencode(kept + added, safe='/:')}".rstrip("?")


def may(right: str) -> bool:
    return actor().decide(Right(right)).allowed


def notify(message: str, tone: Literal["good", "warning", "bad"] = "good") -> None:
    """Say something at the top of the next page."""
    flash(message if len(message) <= MAX_NOTICE_LENGTH else f"{message[:MAX_NOTICE_LENGTH]}…", tone)


def done(message: str, address: str) -> Response:
    notify(message)
    return redirect(address, 303)


def go_to(wanted: str) -> Response:
    """To the page that a `next` parameter names, without the site's prefix. Anything else leads home."""
    is_ours = _OWN_PAGE.fullmatch(wanted) and ".." not in unquote(wanted.partition("?")[0]).split("/")
    return redirect(request.script_root + (wanted if is_ours else "/"), 303)


@contextlib.contextmanager
def reporting() -> Iterator[None]:
    """For a button with nothing typed to keep: why it failed becomes a notice on the next page."""
    try:
        yield
    except (Forbidden, NotFound):
        raise
    except CopydeskError as error:
        notify(error.message, "bad")
