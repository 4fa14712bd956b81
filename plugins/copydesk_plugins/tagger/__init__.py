"""The `tag` workflow, and the `tagger` agent that runs it."""

from typing import Any

from copydesk import Workflow, hookimpl
from copydesk_plugins.tagger.workflow import TAG

TAGGER = {
    "alias": "tagger",
    "name": "Tagger",
    "description": "Adds tags to each page, from your list or else from those that the site already uses.",
    "agentType": "orchestrated",
    "config": {"$type": "orchestrated", "workflowId": TAG.id},
}


@hookimpl
def register_workflows() -> list[Workflow]:
    return [TAG]


@hookimpl
def register_agents() -> list[dict[str, Any]]:
    return [TAGGER]
