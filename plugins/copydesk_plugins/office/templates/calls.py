"""The tools' part in the server: between the workspace and the child process."""

import contextlib
import hashlib
import json
from typing import Any

from copydesk import InvalidInput, NotFound, ToolContext, Workspace

from ..apart import apart
from ..files import path_ending_in, pictures_for, stored
from ..paging import paged, with_warnings
from ..word.calls import pictures_of_batch
from . import library, totals
from .fields import NOTATION, fields_in, listed, shortened
from .library import Template

MAX_VALUE_CHARACTERS = 500_000
MAX_REMEMBERED = 1_000

_FILLED = "office.filled"


def describe(context: ToolContext, type_: str, page: int) -> str:
    workspace = context.workspace
    if type_:
        template = library.find(workspace, type_)
        pictures = _pictures(context, template)
        return str(apart(context.cancellation, "templates.jobs:describe", *template, pictures, page))
    ours = {name: listed(totals.inputs(fields_in([text]))) for name, text in library.built_in().items()}
    theirs = {
        name: f"the user's {path}. Give its type for its fields"
        for name, path in library.own(workspace).items()
    }
    return paged([*(f"{name}: {about}" for name, about in (ours | theirs).items()), NOTATION], page)


def fill(context: ToolContext, path: str, type_: str, values: dict[str, Any], draft: bool) -> str:
    if len(json.dumps(values, ensure_ascii=False)) > MAX_VALUE_CHARACTERS:
        raise InvalidInput(f"The values may have {MAX_VALUE_CHARACTERS:,} characters.")
    workspace, records = context.workspace, context.records(_FILLED)
    path, type_ = path_ending_in(".docx", path), library.type_of(type_)
    with workspace.locked():
        file = workspace.find(path)
        earlier = (records.get(_digest(file.path)) if file else None) or {}
        is_update = not type_ or bool(earlier.get("missing") and earlier["type"] == type_)
        if is_update and not file:
            raise InvalidInput(f"There is no {path} to update. To make it, give a type from list_templates.")
        if is_update:
            template, known = _to_update(workspace, path, earlier)
        else:
            template, known = library.find(workspace, type_), {}
            if file and file.path == template.path:
                raise InvalidInput(f"{path} is the template itself. Give another path for the document.")
        arguments = *template, _pictures(context, template), values, known, draft
        data, memory, warnings = apart(context.cancellation, "templates.jobs:filled", *arguments)
        memory |= {
            "type": type_ or earlier.get("type", ""),
            "digest": _digest(data),
            "template": _digest(template.content),
        }
        told = [stored(workspace, path, data, made_from=path if is_update else "")]
        _remember(context, path, memory)
    if memory["total"]:
        told.append(f"The total is {memory['total']}.")
    if memory["missing"]:
        told.append(f"It is a draft. Call again with its path for: {shortened(memory['missing'])}.")
    return with_warnings(" ".join(told), warnings)


def save(context: ToolContext, type_: str, markdown: str, operations: list[dict[str, Any]]) -> str:
    if not markdown and not operations:
        raise InvalidInput("Give markdown for a new text, or operations to change the template.")
    workspace = context.workspace
    with workspace.locked():
        path = library.place_for(workspace, type_)
        template = Template(path, markdown) if markdown else library.find(workspace, type_)
        if operations and template.path.lower().endswith(".dotx"):
            path = template.path
        pictures = _pictures(context, template) | pictures_of_batch(context, path, operations)
        data, about, warnings = apart(
            context.cancellation, "templates.jobs:make", *template, pictures, operations
        )
        return with_warnings(f"{stored(workspace, path, data)} {about}", warnings)


def _to_update(workspace: Workspace, path: str, earlier: dict[str, Any]) -> tuple[Template, dict[str, Any]]:
    """While neither was edited, the document is made again from its template, so any value can change."""
    data = workspace.read(path)
    if earlier.get("digest") == _digest(data):
        with contextlib.suppress(NotFound):
            template = library.find(workspace, earlier["type"])
            if earlier["template"] == _digest(template.content):
                return template, {"values": earlier["values"]}
    return Template(path, data), earlier


def _remember(context: ToolContext, path: str, memory: dict[str, Any]) -> None:
    records, file = context.records(_FILLED), context.workspace.find(path)
    records.put(_digest(file.path if file else path), memory)
    if records.count() > MAX_REMEMBERED:
        records.remove(next(iter(records.all(take=1))))


def _pictures(context: ToolContext, template: Template) -> dict[str, bytes | str]:
    return pictures_for(
        context, template.path, [template.content] if isinstance(template.content, str) else []
    )


def _digest(content: bytes | str) -> str:
    return hashlib.sha256(content.encode() if isinstance(content, str) else content).hexdigest()
