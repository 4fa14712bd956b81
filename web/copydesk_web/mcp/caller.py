"""Whom a call is for, and what every tool gives back."""

import json
from dataclasses import dataclass
from typing import Any
from uuid import UUID

import mcp_types as types

from copydesk.accounts.actor import Actor
from copydesk.inquiries.telling import Links
from copydesk.site import Site


@dataclass(frozen=True)
class Caller:
    site: Site
    actor: Actor
    client: str
    """Calls that have the same one share a pending change set."""
    links: Links

    def review_url(self, set_id: UUID) -> str:
        return f"{self.links.origin}/change-sets/{set_id}"


def result(text: str, facts: dict[str, Any] | None = None, *, failed: bool = False) -> types.CallToolResult:
    extra: dict[str, Any] = {} if facts is None else {"structured_content": facts}
    return types.CallToolResult(content=[types.TextContent(text=text)], is_error=failed, **extra)


def data(facts: dict[str, Any]) -> types.CallToolResult:
    """As text too, which is all that older clients read."""
    return result(json.dumps(facts, ensure_ascii=False), facts)
