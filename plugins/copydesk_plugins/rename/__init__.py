"""Renaming with no model: the `rename_term` tool, and the workflow behind `copydesk rename`."""

import dataclasses
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from copydesk import Draft, Flow, InvalidInput, Step, Tool, ToolContext, Workflow, hookimpl, tool

if TYPE_CHECKING:
    from copydesk_plugins.rename.terms import LeftAlone, Renaming


@dataclass(frozen=True)
class Names:
    old: str
    new: str

    def __post_init__(self) -> None:
        _rename_fields({}, self.old, self.new)  # Refuses unusable names before a run is accepted.


def _rename_fields(fields: dict[str, Any], old: str, new: str) -> "Renaming":
    from copydesk_plugins.rename.terms import rename_fields

    return rename_fields(fields, old, new)


def _rename_page(content: Draft, path: str, old: str, new: str) -> "Renaming":
    from copydesk_plugins.rename.terms import LeftAlone

    fields, refused = content.get(path).fields, {}
    renaming = _rename_fields(fields, old, new)
    for field, value in renaming.changed.items():
        try:
            content.set_field(path, field, value)
        except InvalidInput as error:  # Such as a choice, or a title that would grow too long.
            refused[field] = LeftAlone(field, 1, "refused by its field", error.message)
    if not refused:
        return renaming
    rest = _rename_fields({name: value for name, value in fields.items() if name not in refused}, old, new)
    return dataclasses.replace(rest, left_alone=[*rest.left_alone, *refused.values()])


def _note(place: "LeftAlone") -> str:
    return f"Left alone in {place.field}, line {place.line} ({place.reason}): {place.excerpt}"


@tool(scope="content-write", mcp="write")
def rename_term(context: ToolContext, path: str, old: str, new: str) -> str:
    """Rename a product or term all through a page's prose and title, leaving addresses and code alone."""
    renaming = _rename_page(context.content, path, old, new)
    notes = [_note(place) for place in renaming.left_alone]
    for note in notes:
        context.note(note)
    return "\n".join([f"Places renamed: {renaming.count}.", *notes[:20]])


def _rename_everywhere(flow: Flow) -> dict[str, Any]:
    def rename(step: Step, path: str) -> dict[str, Any]:
        renaming = _rename_page(step.content, path, flow.inputs.old, flow.inputs.new)
        for place in renaming.left_alone:
            step.note(_note(place))
        places = [{"path": path, **dataclasses.asdict(place)} for place in renaming.left_alone]
        return {"renamed": renaming.count, "leftAlone": places}

    results = flow.map("pages", flow.pages(), rename, spreads=True).values()
    return {
        "renamed": sum(result["renamed"] for result in results),
        "leftAlone": [place for result in results for place in result["leftAlone"]],
    }


RENAME = Workflow(
    id="rename",
    name="Rename a term",
    description="Renames whole words in prose and titles, and lists the places that it left alone.",
    run=_rename_everywhere,
    inputs=Names,
    scopes=("content-read", "content-write"),
    uses_model=False,
    selectors=lambda job: [f"contains:{job.inputs.old}"],
)


@hookimpl
def register_tools() -> list[Tool]:
    return [rename_term]


@hookimpl
def register_workflows() -> list[Workflow]:
    return [RENAME]


@hookimpl
def register_agents() -> list[dict[str, Any]]:
    config = {"$type": "orchestrated", "workflowId": RENAME.id}
    return [
        {
            "alias": "renamer",
            "name": "Renamer",
            "description": RENAME.description,
            "agentType": "orchestrated",
            "config": config,
        }
    ]
