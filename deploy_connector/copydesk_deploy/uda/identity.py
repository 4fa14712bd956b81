"""How Umbraco names a definition: its Udi, its .NET type and its file."""

import re
from typing import Any
from uuid import UUID

KINDS = frozenset({"connection", "profile", "context", "guardrail", "prompt", "agent", "settings"})
PREFIX = "umbraco-ai-"

_UDI = re.compile(
    r"umb://([\w-]{1,80})/([0-9a-f]{32}|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})",
    re.IGNORECASE | re.ASCII,
)
_PACKAGES = {"agent": "Umbraco.AI.Agent.Deploy", "prompt": "Umbraco.AI.Prompt.Deploy"}


def udi(kind: str, guid: UUID) -> str:
    return f"umb://{PREFIX}{kind}/{guid.hex}"


def parse_udi(value: Any) -> tuple[str, UUID] | None:
    """The entity type, such as `umbraco-ai-agent`, and the id. None if the value is no Udi."""
    match = _UDI.fullmatch(value) if isinstance(value, str) else None
    return (match[1].lower(), UUID(match[2])) if match else None


def file_name(kind: str, guid: UUID) -> str:
    return f"{PREFIX}{kind}__{guid.hex}.uda"


def type_name(kind: str) -> str:
    package = _PACKAGES.get(kind, "Umbraco.AI.Deploy")
    return f"{package},{package}.Artifacts.AI{kind.title()}Artifact"


def is_type_of(kind: str, value: Any) -> bool:
    """Only the class counts, because the packages have been renamed."""
    return isinstance(value, str) and f"ai{kind}artifact" in re.split(r"[.,\s]", value.lower())
