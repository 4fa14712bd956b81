"""The system tools that fetch resources on demand. Only a run that has such resources offers them."""

from copydesk.errors import NotFound
from copydesk.tools.tool import ToolContext, tool
from copydesk.wording import suggestion


@tool(scope="navigation", system=True)
def list_context_resources(context: ToolContext) -> list[dict[str, str | None]]:
    """List the reference material that you can read with get_context_resource."""
    return [{"name": name, "description": each.description} for name, each in context._resources.items()]


@tool(scope="navigation", system=True)
def get_context_resource(context: ToolContext, name: str) -> str | None:
    """Read one piece of reference material, given its name."""
    for known, resource in context._resources.items():
        if name.strip().casefold() in (known.casefold(), str(resource.id)):
            return resource.text()
    raise NotFound(f"There is no resource {name!r}. {suggestion(name, context._resources)}")


CONTEXT_TOOLS = (list_context_resources, get_context_resource)
