from typing import Any, Literal

from copydesk import ToolContext, tool

from ..apart import TOOL_SECONDS

_office_tool = tool(scope="office", scope_aliases=["OfficeTool"], availability="off", timeout=TOOL_SECONDS)


@_office_tool
def office_read(
    context: ToolContext,
    file: str,
    action: Literal["view", "get", "query", "validate"] = "view",
    path: str = "/",
    type: str = "",
    text: str = "",
    where: str = "",
    page: int = 1,
) -> str:
    """Read a .pptx, .docx or .xlsx in the workspace. Each element has a path: /slide[2]/shape[1],
    /slide[1]/notes, /body/p[3], /body/table[1]/row[2]/cell[1], /Sheet1/B2. view: outline under path.
    get: one element, with what can be set and added there. query: by type, text or where. validate: problems.

    Args:
        where: Such as bold=true, size>20
    """
    from . import calls

    return calls.read(context, file, action, path, {"type": type, "text": text, "where": where}, page)


@_office_tool
def office_edit(
    context: ToolContext, file: str, operations: list[dict[str, Any]], create: bool = False, save_as: str = ""
) -> str:
    """Edit a .pptx, .docx or .xlsx, all or nothing; create starts it afresh.
    Paths mean the file as it was BEFORE this call;
    new elements are numbered after the old, and [last] is the newest. Operations, by "op":
    set{path,props}; add{path (the parent),type,props,children?,before|after?} or add{from} to copy;
    remove{path}; move{path,before|after}; replace{path,find,with}.
    A deck takes one call, with an add for each slide:
    {"op":"add","type":"slide","props":{"title":"Sales","body":["Point","  Sub-point"],"notes":"…"},
    "children":[{"type":"chart","chart":"column","categories":["Q1"],"series":[{"name":"EU","values":[3]}]}]}.
    Slides also take subtitle, body2, layout. Other children: table{rows}, picture{image,alt},
    shape{text,shape,fill}, textbox{text}, group{children}. Layout and places are chosen for you,
    unless you give x,y,width,height (cm). Text is plain; format with size,bold,color,align,
    also per line: "text":[{"text":"42%","size":40},"growth"]. Fonts and colours: set on /.
    Word: add p{text,style}, table{rows}, picture or markdown{text} to /body.
    Excel: set value or formula on /Sheet1/B2, values on /Sheet1/A1:C9; add sheet{name}, row{values}.
    """
    from . import calls

    return calls.edit(context, file, operations, create=create, save_as=save_as)


@_office_tool
def office_merge(context: ToolContext, template: str, values: dict[str, Any], save_as: str) -> str:
    """Fill the {{field}} placeholders of a .pptx, .docx or .xlsx into a new file. Lists missing fields."""
    from . import calls

    return calls.merge(context, template, values, save_as)


TOOLS = [office_read, office_edit, office_merge]
