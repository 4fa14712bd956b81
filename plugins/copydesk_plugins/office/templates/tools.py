from typing import Any

from copydesk import ToolContext, tool

from ..apart import TOOL_SECONDS

_template_tool = tool(scope="templates", scope_aliases=["OfficeSupportTool"], timeout=TOOL_SECONDS)


@_template_tool
def list_templates(context: ToolContext, type: str = "", page: int = 1) -> str:
    """List Word templates (invoice, contract...) and their fields, or show one."""
    from . import calls

    return calls.describe(context, type, page)


@_template_tool
def fill_template(
    context: ToolContext, path: str, values: dict[str, Any], type: str = "", draft: bool = False
) -> str:
    """Make a DOCX from a template; without type, update the one at path. Totals are computed. Missing fields
    are listed: never invent them. draft writes it with them highlighted.
    """
    from . import calls

    return calls.fill(context, path, type, values, draft)


@_template_tool
def save_template(
    context: ToolContext,
    type: str,
    markdown: str = "",
    operations: list[dict[str, Any]] = [],  # noqa: B006
) -> str:
    """Write a template from Markdown with {{field}}, {{optional?}} and repeating {{list.key}} rows, or change
    it with edit_docx's operations.
    """
    from . import calls

    return calls.save(context, type, markdown, operations)


TOOLS = [list_templates, fill_template, save_template]
