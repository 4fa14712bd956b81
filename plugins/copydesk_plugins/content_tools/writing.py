from typing import Any

from copydesk import InvalidInput, ToolContext, tool
from copydesk_plugins.content_tools.breakage import breakage, warn


@tool(scope="content-write", mcp="write", aliases=["set_value"], scope_aliases=["entity-write"])
def set_field(
    context: ToolContext,
    path: str,
    field: str,
    value: str | bool | int | float | list[Any] | dict[str, Any] | None,
) -> str:
    """Set one field of a page, such as title, or title@de in German.

    For part of the body, use replace_text.
    """
    page = context.content.get(path)
    if field.partition("@")[0] == "body" and context.input_was_cut and page.fields.get("body"):
        raise InvalidInput(
            "You have seen only part of the text, so a new body would lose the rest. Use replace_text."
        )
    context.content.set_field(path, field, value)
    return f"Set the {field} of {page.path}."


@tool(scope="content-write", mcp="write")
def replace_text(
    context: ToolContext, path: str, old: str, new: str, field: str = "body", all: bool = False
) -> str:
    """Replace an exact passage in a page. It must occur once, unless all is true."""
    page = context.content.get(path)
    text = page.fields.get(field)
    if not isinstance(text, str):
        texts = ", ".join(name for name, value in page.fields.items() if isinstance(value, str))
        raise InvalidInput(f"{page.path} has no text field {field!r}. It has: {texts}.")
    if not old:
        raise InvalidInput("old is empty. Give the passage to replace.")
    found = text.count(old)
    if not found:
        rewrapped = " ".join(old.split()) in " ".join(text.split())
        hint = "It is there with other spaces or line breaks" if rewrapped else "Read the page"
        raise InvalidInput(
            f"{old[:80]!r} is not in the {field} of {page.path}. {hint}: copy the passage exactly."
        )
    if found > 1 and not all:
        raise InvalidInput(
            f"{old[:80]!r} is in the {field} of {page.path} {found} times. Give more of the text around it,"
            " or set all to true."
        )
    context.content.set_field(path, field, text.replace(old, new))
    return f"Replaced it {'once' if found == 1 else f'{found} times'} in {page.path}."


@tool(scope="content-write", mcp="write")
def create_content(
    context: ToolContext,
    path: str,
    title: str = "",
    body: str = "",
    fields: dict[str, Any] | None = None,
    type: str = "page",
) -> str:
    """Create a page at a path such as /news/spring-fair, with a Markdown body and any other fields."""
    given = {name: value for name, value in {"title": title, "body": body}.items() if value}
    return f"Created {context.content.create(path, given | (fields or {}) | given, type).path}."


@tool(scope="content-write", mcp="write")
def move_content(context: ToolContext, path: str, new_path: str, redirect: bool = False) -> str:
    """Move a page, and all the pages below it, to a new path. With redirect, old addresses go on working."""
    broken = breakage(context, path, new_path, redirect)
    first, *others = context.content.move(path, new_path, redirect)
    told = f"Moved to {first}, with {len(others)} more." if others else f"Moved to {first}."
    offer = "" if redirect else " To keep the old address working, repeat this call with redirect true."
    return told + warn(context, f"Moving {path}", broken) + offer


@tool(scope="content-write", mcp="write")
def delete_content(context: ToolContext, path: str) -> str:
    """Delete one page. The pages below it stay."""
    broken = breakage(context, path)
    context.content.delete(path)
    return f"Deleted {path}." + warn(context, f"Deleting {path}", broken)


TOOLS = (set_field, replace_text, create_content, move_content, delete_content)
