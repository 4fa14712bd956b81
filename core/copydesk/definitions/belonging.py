"""Which definitions travel between sites, and which each site keeps to itself."""

from typing import Any
from uuid import UUID, uuid5

from copydesk.definitions.definition import Kind
from copydesk.definitions.store import Record

_NAMESPACE = UUID("3f0c6f0e-52b1-4b0b-9c56-7d1a0c2e8a41")


def built_in_id(kind: str, alias: str) -> UUID:
    """The same on every site."""
    return uuid5(_NAMESPACE, f"{kind}/{alias}")


OWN_CONNECTIONS = (built_in_id("connection", "default"), built_in_id("connection", "embedded"))
OWN_CHAT_PROFILE = built_in_id("profile", "default")
OWN_IDS = frozenset({*OWN_CONNECTIONS, OWN_CHAT_PROFILE})
"""What `init` makes from the site's own model settings."""


def travels(kind: Kind[Any], record: Record) -> bool:
    is_own = record.id in OWN_IDS and record.kind in ("connection", "profile")
    return kind.deploys and record.owner_id is None and not is_own
