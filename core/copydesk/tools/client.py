"""Tools that the caller runs itself, in a browser for instance."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from copydesk.providers.chat import ToolSpec


@dataclass(frozen=True, kw_only=True)
class ClientTool:
    """A call to it ends the run, and is handed to the caller."""

    id: str
    description: str
    parameters: Mapping[str, Any]
    scope: str = "general"
    needs_grant: bool = True
    """If not, it is offered unless a group denies it, and hides a server's tool of the same name."""

    @property
    def spec(self) -> ToolSpec:
        return ToolSpec(self.id, self.description, self.parameters)
