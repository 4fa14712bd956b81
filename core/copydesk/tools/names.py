"""The names under which tools are granted and denied."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, ClassVar, Literal

from copydesk.tools.client import ClientTool

if TYPE_CHECKING:
    from copydesk.tools.tool import Tool

CONTENT_SCOPES = ("content-read", "search", "content-write")
EVERY_SCOPE = "copydesk:all"
"""The tools of all plugins, but not of MCP servers or clients. As in Umbraco.AI, a star grants nothing."""

Power = tuple[Literal["tool", "scope"], str]
"""One tool, or whatever else a scope holds: a client's tools, and those that are installed later."""


class ToolNames:
    """Ids, scopes and the aliases of both, in lower case, with what each stands for."""

    _latest: ClassVar["ToolNames | None"] = None

    def __init__(self, tools: Mapping[str, "Tool"]) -> None:
        self._source = dict(tools)
        self.tools: dict[str, set[Power]] = {}
        self.scopes: dict[str, set[Power]] = {
            name: {("scope", name)} for name in (ClientTool.scope, EVERY_SCOPE)
        }
        for key, tool in tools.items():
            # Every agent has a system tool, so naming one changes nothing.
            power: set[Power] = set() if tool.system else {("tool", key)}
            for name in (key, *tool.aliases):
                self.tools.setdefault(name.casefold(), set()).update(power)
            for name in (tool.scope, *tool.scope_aliases, EVERY_SCOPE):
                self.scopes.setdefault(name.casefold(), set()).update(power)
            self.scopes[tool.scope.casefold()].add(("scope", tool.scope.casefold()))

    @classmethod
    def of(cls, tools: Mapping[str, "Tool"]) -> "ToolNames":
        """A plan asks for each of thousands of agents, and comparing is much quicker than building."""
        latest = cls._latest
        if latest is None or latest._source != tools:
            latest = cls._latest = cls(tools)
        return latest

    def powers(self, ids: Iterable[str] = (), scopes: Iterable[str] = ()) -> set[Power]:
        found: set[Power] = set()
        for name in map(str.casefold, ids):
            found.update(self.tools.get(name, [("tool", name)]))
        for name in map(str.casefold, scopes):
            found.update(self.scopes.get(name, [("scope", name)]))
        return found

    def may_overlap(self, some: set[Power], others: set[Power]) -> bool:
        """A tool that is not installed may turn out to be in any scope, and `EVERY_SCOPE` holds any."""
        return not some.isdisjoint(others) or any(
            any(self._is_open(*power) for power in one) and any(sort == "scope" for sort, _ in other)
            for one, other in ((some, others), (others, some))
        )

    def _is_open(self, sort: str, name: str) -> bool:
        return name not in self.tools if sort == "tool" else name == EVERY_SCOPE
