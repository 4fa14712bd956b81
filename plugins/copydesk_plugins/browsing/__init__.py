"""Tools that fetch, search and browse the web, and the `link-checker` agent."""

from typing import Any

from copydesk import DefinitionKind, Tool, Workflow, hookimpl

from .checking.workflow import CHECK_LINKS
from .engines import SEARCH_ENGINE
from .tools import browse_page, fetch_page, search_web

LINK_CHECKER = {
    "alias": "link-checker",
    "name": "Link checker",
    "description": "Lists the links to other sites that are broken or have moved. It changes nothing.",
    "agentType": "orchestrated",
    "config": {"$type": "orchestrated", "workflowId": CHECK_LINKS.id},
}


@hookimpl
def register_tools() -> list[Tool]:
    return [fetch_page, search_web, browse_page]


@hookimpl
def register_kinds() -> list[DefinitionKind[Any]]:
    return [SEARCH_ENGINE]


@hookimpl
def register_workflows() -> list[Workflow]:
    return [CHECK_LINKS]


@hookimpl
def register_agents() -> list[dict[str, Any]]:
    return [LINK_CHECKER]
