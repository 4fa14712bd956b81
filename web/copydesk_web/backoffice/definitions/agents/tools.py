"""The site's tools by scope, for the pickers."""

from collections.abc import Sequence
from dataclasses import dataclass

from copydesk.mounts.names import aliases_in, is_mounted, readable
from copydesk.tools.client import ClientTool
from copydesk.tools.names import EVERY_SCOPE
from copydesk.tools.tool import Tool
from copydesk_web.backoffice.forms.controls import label_of
from copydesk_web.context import actor, site

WRITING_SCOPE = "content-write"
_TITLES = {
    "pdf": "PDF",
    "mail-read": "Read mail",
    "mail-send": "Send mail",
    "content-read": "Read content",
    WRITING_SCOPE: "Change content",
    ClientTool.scope: "General",
}
_ABOUT = {
    "content-read": "Within what its user may see.",
    WRITING_SCOPE: "Edits are staged for review.",
    ClientTool.scope: "Takes in the tools that a chat client brings.",
}


@dataclass(frozen=True)
class ToolScope:
    id: str
    tools: Sequence[Tool]
    server: str = ""
    """The name of the MCP server that it is, if it is one."""

    @property
    def title(self) -> str:
        return self.server or scope_title(self.id)

    @property
    def about(self) -> str:
        if self.server:
            return "From an MCP server." if self.tools else "An MCP server. Test it to see its tools here."
        return _ABOUT.get(self.id, "")

    @property
    def writes(self) -> bool:
        return self.id == WRITING_SCOPE


def tool_label(name: str) -> str:
    """A mounted tool's says which server it is from."""
    servers = aliases_in([name], ())
    return f"{label_of(readable(name))} ({servers.pop()})" if servers else label_of(name)


def scope_title(scope: str) -> str:
    return _TITLES.get(scope) or label_of(scope)


def tool_scopes() -> list[ToolScope]:
    """Without the system tools, which every agent has."""
    tools = [tool for tool in site().registry.tools.values() if not tool.system]
    scopes = dict.fromkeys((*(tool.scope for tool in tools), ClientTool.scope))
    ours = [ToolScope(scope, [tool for tool in tools if tool.scope == scope]) for scope in scopes]
    return ours + [ToolScope(each.scope, each.tools, each.name) for each in site().mounts.known(actor())]


def about_stray(name: str) -> str:
    """What to say of a tool or scope that an agent names, and the picker does not list."""
    if name.casefold() == EVERY_SCOPE:
        return "Stands for every plugin's tools, also those that are installed later."
    if is_mounted(name):
        return "No MCP server here is known to offer it."
    wanted = name.casefold()
    meant = [
        label_of(tool.id)
        for tool in site().registry.tools.values()
        if wanted in map(str.casefold, (tool.id, tool.scope, *tool.aliases, *tool.scope_aliases))
    ]
    return f"Stands for: {', '.join(meant)}." if meant else "No plugin here offers it."
