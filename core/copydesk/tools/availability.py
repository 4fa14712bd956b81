"""Whether a site makes a tool available at all. The policy holds only what differs from a tool's default."""

from collections.abc import Iterable, Mapping

from copydesk.accounts.actor import Decision
from copydesk.tools.tool import Tool

Switches = Mapping[str, bool]
"""On or off, by the name of a tool or a scope."""


def decide_availability(tool: Tool, switches: Switches) -> Decision:
    """What is said of the tool itself beats what is said of its scope."""
    folded = {name.casefold(): is_on for name, is_on in switches.items()}
    for name in (tool.id, *tool.aliases, tool.scope, *tool.scope_aliases) if folded else ():
        if (is_on := folded.get(name.casefold())) is not None:
            return Decision(is_on, f"The site's policy switches {name!r} {'on' if is_on else 'off'}.")
    if tool.availability == "off":
        return Decision(False, "It is off until an admin switches it on in the site's policy.")
    return Decision(True, "It is on by default.")


def deviations(switches: Switches, tools: Iterable[Tool]) -> dict[str, bool]:
    """Without those that change nothing. A name that no tool has stays: its plugin may come back."""
    known, kept = list(tools), dict(switches)
    for name in switches:
        others = {other: is_on for other, is_on in kept.items() if other != name}
        named = [tool for tool in known if name.casefold() in _names(tool)]
        if named and all(_is_on(tool, others) == _is_on(tool, kept) for tool in named):
            kept = others
    return kept


def _is_on(tool: Tool, switches: Switches) -> bool:
    return decide_availability(tool, switches).allowed


def _names(tool: Tool) -> set[str]:
    return {name.casefold() for name in (tool.id, *tool.aliases, tool.scope, *tool.scope_aliases)}
