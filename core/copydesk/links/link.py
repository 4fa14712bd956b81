"""What a check says of a link."""

from dataclasses import dataclass
from typing import Annotated, Literal
from uuid import UUID

REDIRECT_FIELDS = ("redirect_from", "aliases")
"""Where a page lists its old addresses."""

Status = Literal["ok", "broken", "external", "unknown"]


@dataclass(frozen=True, kw_only=True)
class Link:
    path: Annotated[str, "The page that has it."]
    field: str
    line: Annotated[int, "Within the field, from 1."]
    target: Annotated[str, "As it is written."]
    status: Annotated[Status, "An unknown one cannot be checked offline, or by this user."]
    reason: Annotated[str | None, "Why it is broken or unknown."] = None
    leads_to: Annotated[str | None, "The page that it ends at, after any redirects."] = None
    suggestion: Annotated[str | None, "The path of a page that may be meant, with any anchor."] = None


@dataclass(frozen=True, kw_only=True)
class LinkReport:
    total: int
    items: list[Link]
    pending: Annotated[int, "Pages that the index has yet to read. Unless it is 0, ask again."]


@dataclass(frozen=True, kw_only=True)
class BrokenLinks(LinkReport):
    ok: Annotated[int, "How many links were found to work."]
    external: int
    unknown: int


@dataclass(frozen=True, kw_only=True)
class MovedPage:
    id: UUID
    path: str
    version: int


@dataclass(frozen=True, kw_only=True)
class Move:
    pages: list[MovedPage]
    redirects: Annotated[int, "How many of them were given one."]
    broken: Annotated[list[Link], "The links that worked until this move."]
    pending: Annotated[int, "Pages that the index had yet to read. Unless it is 0, more may be broken."]
