"""The `report` workflow, and the `reporter` agent that runs it."""

from typing import Any

from copydesk import Workflow, hookimpl
from copydesk_plugins.reporter.workflow import REPORT

REPORTER = {
    "alias": "reporter",
    "name": "Reporter",
    "description": "Reads pages and lists what you ask it to look for. It changes nothing.",
    "agentType": "orchestrated",
    "config": {"$type": "orchestrated", "workflowId": REPORT.id},
}


@hookimpl
def register_workflows() -> list[Workflow]:
    return [REPORT]


@hookimpl
def register_agents() -> list[dict[str, Any]]:
    return [REPORTER]
