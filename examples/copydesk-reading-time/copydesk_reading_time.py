"""Tells readers how long each page takes to read: a tool, a workflow, and an agent that runs it."""

import math
from dataclasses import dataclass
from typing import Annotated, Any

from marshmallow.validate import Range

from copydesk import Flow, Item, Step, Tool, ToolContext, Workflow, hookimpl, tool

WORDS_PER_MINUTE = 200


@dataclass(frozen=True)
class Settings:
    """What an admin may set in the agent's config. Copydesk checks it before a run."""

    field: Annotated[str, "Where the minutes go."] = "readingMinutes"
    words_per_minute: Annotated[int, Range(10, 2000)] = WORDS_PER_MINUTE


def minutes(page: Item, words_per_minute: int) -> int:
    words = str(page.fields.get("body") or "").split()
    return max(1, math.ceil(len(words) / words_per_minute))


@tool(scope="reading-time")
def reading_time(context: ToolContext, path: str) -> int:
    """Say how many minutes a page takes to read."""
    return minutes(context.content.get(path), WORDS_PER_MINUTE)


def stamp_pages(flow: Flow) -> None:
    settings: Settings = flow.settings

    def stamp(step: Step, path: str) -> None:
        page = step.content.get(path)
        step.content.set_field(path, settings.field, minutes(page, settings.words_per_minute))

    flow.map("stamp", flow.pages(), stamp)


@hookimpl
def register_tools() -> list[Tool]:
    return [reading_time]


@hookimpl
def register_workflows() -> list[Workflow]:
    return [
        Workflow(
            id="reading-time",
            name="Stamp reading times",
            run=stamp_pages,
            settings=Settings,
            scopes=("content-write",),
            uses_model=False,
        )
    ]


@hookimpl
def register_agents() -> list[dict[str, Any]]:
    config = {"$type": "orchestrated", "workflowId": "reading-time"}
    return [{"alias": "timer", "name": "Reading timer", "agentType": "orchestrated", "config": config}]
