"""The `copy-editor` and the `translator`, which rewrite whole pages section by section."""

from typing import Any

from copydesk import Workflow, hookimpl
from copydesk_plugins.rewrite.copy_editor import COPY_EDIT
from copydesk_plugins.rewrite.translator import TRANSLATE


@hookimpl
def register_workflows() -> list[Workflow]:
    return [COPY_EDIT, TRANSLATE]


@hookimpl
def register_agents() -> list[dict[str, Any]]:
    return [
        {
            "alias": alias,
            "name": name,
            "description": workflow.description,
            "agentType": "orchestrated",
            "config": {"$type": "orchestrated", "workflowId": workflow.id},
        }
        for alias, name, workflow in [
            ("copy-editor", "Copy editor", COPY_EDIT),
            ("translator", "Translator", TRANSLATE),
        ]
    ]
