"""Options, hints and links that several kinds share."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

from flask import request, url_for

from copydesk.content.types import BUILT_IN_TYPES, CONTENT_TYPE
from copydesk.definitions.definition import Definition, Document
from copydesk.runs.workflow import Workflow
from copydesk_web.backoffice.forms import Hint, Option
from copydesk_web.backoffice.forms.options import listed
from copydesk_web.backoffice.pages import may
from copydesk_web.context import site

OMITTED = Hint(widget="omitted")
TAGS = Hint(folded=True)
ONE_LINE = Hint(widget="text")
CONTEXTS = Hint(label="Contexts", help="Reference material that the model is given.")
GUARDRAILS = Hint(label="Guardrails", help="Checks on what goes to the model, and on what comes back.")


def current(document: Document, name: str) -> str:
    """The text in a field now, for hints that follow it. A dotted name reaches into the document."""
    held: Any = document
    for key in name.split("."):
        held = held.get(key) if isinstance(held, dict) else None
    return request.values.get(name, str(held or ""))


def profile(capability: str, *, label: str, placeholder: str, help: str = "") -> Hint:
    options = [
        Option(each["id"], f"{each['name']} ({each['model']['modelId']})")
        for each in listed("profile")
        if each["capability"] == capability and not each.get("personal")
    ]
    return Hint(label=label, help=help, placeholder=placeholder, options=options)


def chat_profile(label: str = "Model", placeholder: str = "The site's default") -> Hint:
    return profile("Chat", label=label, placeholder=placeholder)


def evals_link(kind: str, target: Definition[Any]) -> Iterator[tuple[str, str]]:
    if may("administer"):
        yield "Evals", url_for("definitions.listing", kind="test", testFeatureId=kind, testTargetId=target.id)


def content_types() -> list[Option]:
    names = {alias: alias.capitalize() for alias in BUILT_IN_TYPES}
    names |= {each["alias"]: each["name"] for each in listed(CONTENT_TYPE.name)}
    return options(names)


def options(labels: Mapping[str, str]) -> list[Option]:
    return [Option(value, label) for value, label in labels.items()]


def offered(table: Mapping[str, Any]) -> list[Option]:
    """What plugins have registered in a table."""
    return [Option(each.id, each.name, getattr(each, "description", "")) for each in table.values()]


def workflow_named(name: str | None) -> Workflow | None:
    return site().registry.workflows.get((name or "").casefold())


def shape_by(key: str, table: Mapping[str, Any], part: str) -> Callable[[Mapping[str, Any]], type | None]:
    """For `Hint.shape`: the dataclass that a plugin declares for whatever the field `key` names."""
    return lambda beside: getattr(table.get(str(beside.get(key)).casefold()), part, None)
