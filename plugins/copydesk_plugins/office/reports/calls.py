"""The tool's part in the server: between the workspace and the child process."""

from collections.abc import Mapping

from copydesk import ToolContext

from ..apart import apart
from ..files import markdown_from, path_ending_in, pictures_for, stem_of, stored
from ..paging import with_warnings
from ..wording import counted


def write(
    context: ToolContext, path: str, markdown: str, source: str, options: Mapping[str, str], contents: bool
) -> str:
    path, markdown = path_ending_in(".pdf", path), markdown_from(context.workspace, markdown, source)
    pictures = pictures_for(context, source or path, [markdown])
    data, pages, warnings = apart(
        context.cancellation, "reports.report:make", markdown, pictures, stem_of(path), options, contents
    )
    said = f"{stored(context.workspace, path, data)} It has {counted(pages, 'page')}."
    return with_warnings(said, warnings)
