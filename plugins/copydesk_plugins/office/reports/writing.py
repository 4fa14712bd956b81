"""The server's side of writing a report."""

import posixpath
from collections.abc import Mapping

from copydesk import InvalidInput, ToolContext

from ..apart import apart
from .gathering import pictures_for
from .naming import path_ending_in, stem_of

MAX_CHARACTERS = 1_000_000


def write(
    context: ToolContext, path: str, markdown: str, source: str, options: Mapping[str, str], contents: bool
) -> str:
    path = path_ending_in(".pdf", path)
    if bool(markdown.strip()) == bool(source):
        raise InvalidInput("Give either markdown, or source as the path of a file in the workspace.")
    if source:
        markdown = context.workspace.text(source)
    if len(markdown) > MAX_CHARACTERS:
        raise InvalidInput(f"A report may have {MAX_CHARACTERS:,} characters. Split it.")
    pictures = pictures_for(context, [markdown], posixpath.dirname(source or path))
    data, pages, warnings = apart(
        context.cancellation, "reports.report:make", markdown, pictures, stem_of(path), options, contents
    )
    verb = "Replaced" if context.workspace.find(path) else "Wrote"
    file = context.workspace.write(path, data)
    said = f"{verb} {file.path}: {pages} page{'s' * (pages != 1)}."
    return "\n".join([said, *(f"Warning: {warning}" for warning in warnings)])
