"""What a server last said that it offers. The database keeps it, so that no chat or page need ask."""

import collections
import json
from dataclasses import asdict, dataclass, field
from typing import Any

from copydesk.definitions.store import Record
from copydesk.mounts.names import tool_id
from copydesk.storage import UnitOfWork
from copydesk.values import now

MAX_TOOLS = 500
MAX_TOOL_CHARACTERS = 50_000
FRESH_SECONDS = 300
RETRY_SECONDS = 30


@dataclass(frozen=True, kw_only=True)
class Offer:
    name: str
    description: str
    parameters: dict[str, Any]
    claims_read_only: bool


@dataclass(frozen=True)
class Listed:
    offers: list[Offer]
    malformed: list[str]
    """The names of the tools whose descriptions are not valid MCP."""


@dataclass(frozen=True, kw_only=True)
class Catalog:
    version: int
    """That of the server's definition when it was asked."""
    offers: list[Offer] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)
    """Which of its tools cannot be used, and why."""
    fault: str | None = None
    """Why it could not be asked. The offers are then those of the time before."""
    asked_at: float = field(default_factory=lambda: now().timestamp())

    @property
    def is_due(self) -> bool:
        return now().timestamp() - self.asked_at > (RETRY_SECONDS if self.fault else FRESH_SECONDS)


def sifted(record: Record, listed: Listed) -> Catalog:
    """Ids compare without case, so tools that differ only in that could not be granted apart."""
    ids = [tool_id(record.alias, offer.name).casefold() for offer in listed.offers]
    uses, kept = collections.Counter(ids), []
    left_out = [f"{name[:100]!r} is left out, because it is not valid MCP." for name in listed.malformed]
    for key, offer in zip(ids, listed.offers, strict=True):
        if uses[key] > 1:
            left_out.append(f"{offer.name[:100]!r} is left out, because another tool has the same name.")
        elif len(json.dumps(asdict(offer))) > MAX_TOOL_CHARACTERS:
            left_out.append(
                f"{offer.name[:100]!r} is left out, because it takes more than"
                f" {MAX_TOOL_CHARACTERS:,} characters to describe."
            )
        else:
            kept.append(offer)
    return Catalog(version=record.version, offers=kept, left_out=left_out)


def stored_catalog(uow: UnitOfWork, record: Record) -> Catalog | None:
    stored = json.loads(uow.memos.get(_key(record)) or "{}")
    if stored.pop("settings", None) != _fingerprint(record):
        return None
    return Catalog(**stored | {"offers": [Offer(**each) for each in stored["offers"]]})


def store_catalog(uow: UnitOfWork, record: Record, catalog: Catalog) -> None:
    uow.memos.set(_key(record), json.dumps(asdict(catalog) | {"settings": _fingerprint(record)}))


def _key(record: Record) -> str:
    return f"mcp-tools:{record.id}"


def _fingerprint(record: Record) -> list[Any]:
    """A catalog outlasts a change that leaves it the same server, such as marking a tool as safe."""
    return [record.alias, *map(record.body["settings"].get, ("url", "program"))]
