"""One tool of a mounted server."""

import functools
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from copydesk.errors import InvalidInput
from copydesk.mounts.catalog import Offer
from copydesk.providers.chat import ToolSpec
from copydesk.tools.tool import Tool, ToolContext


@dataclass(frozen=True, kw_only=True)
class MountedTool(Tool):
    """Its function takes the arguments and a cancellation. The server judges them by its own schema."""

    offer: Offer
    outside_source: str | None = None
    """What to call its results, if they count as text from outside."""

    @functools.cached_property
    def spec(self) -> ToolSpec:
        return ToolSpec(self.id, self.description, self.offer.parameters)

    def invoke(self, arguments: Mapping[str, Any], context: ToolContext) -> Any:
        checked = self._checked(arguments)
        if self.outside_source:  # Before the call, since an error carries the server's words too.
            context.outside.read(self.outside_source)
        return self.function(checked, context.cancellation)

    def _checked(self, arguments: Mapping[str, Any]) -> dict[str, Any]:
        required = self.offer.parameters.get("required")
        for name in map(str, required if isinstance(required, list) else ()):
            if name not in arguments:
                raise InvalidInput(f"{self.id} needs the argument {name!r}.")
        return dict(arguments)
