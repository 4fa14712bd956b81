"""Tools that are part of the agent loop itself."""

import functools
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from copydesk.errors import InvalidInput
from copydesk.providers.chat import ToolSpec
from copydesk.tools.tool import Tool


@dataclass(frozen=True, kw_only=True)
class LoopTool(Tool):
    """An agent has one through a setting, not a grant. It runs on its step's thread, with no time limit.

    Its function takes the step, the conversation's progress and the arguments.
    """

    system: bool = True
    takes: Mapping[str, Mapping[str, Any]]
    """What each argument's JSON Schema says besides its type. All are text, and required."""

    @functools.cached_property
    def spec(self) -> ToolSpec:
        properties = {name: {"type": "string", **more} for name, more in self.takes.items()}
        schema = {"type": "object", "properties": properties, "required": list(properties)}
        return ToolSpec(self.id, self.description, schema | {"additionalProperties": False})

    def _checked(self, arguments: Mapping[str, Any]) -> dict[str, Any]:
        are_texts = all(isinstance(value, str) and value.strip() for value in arguments.values())
        if arguments.keys() != self.takes.keys() or not are_texts:
            raise InvalidInput(f"Wrong arguments for {self.id}. It takes, as text: {', '.join(self.takes)}.")
        return dict(arguments)
