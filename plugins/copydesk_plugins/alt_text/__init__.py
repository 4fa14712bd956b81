"""The `alt-text` workflow, and the agent that runs it."""

from typing import Any

from copydesk import Workflow, hookimpl
from copydesk_plugins.alt_text.workflow import ALT_TEXT

WRITER = {
    "alias": "alt-text",
    "name": "Alt-text writer",
    "description": "Describes images that have no alt text, in the media library and inside pages.",
    "agentType": "orchestrated",
    "config": {"$type": "orchestrated", "workflowId": ALT_TEXT.id, "settings": {}},
}


@hookimpl
def register_workflows() -> list[Workflow]:
    return [ALT_TEXT]


@hookimpl
def register_agents() -> list[dict[str, Any]]:
    return [WRITER]
