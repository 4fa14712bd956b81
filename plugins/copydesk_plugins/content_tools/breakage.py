"""Telling the agent and the reviewer which links a move or a delete breaks."""

from copydesk import Conflict, ToolContext

MOST_NAMED = 10

Broken = dict[str, list[str]]
"""The targets of broken links, by the path of their page."""


def breakage(
    context: ToolContext, path: str, new_path: str | None = None, redirect: bool = False
) -> Broken | None:
    """None if the index cannot say yet. A move that cannot be made then says so itself."""
    broken: Broken = {}
    try:
        for link in context.content.links_broken_by(path, new_path, redirect):
            broken.setdefault(link.path, []).append(link.target)
    except Conflict:
        return None
    return broken


def warn(context: ToolContext, deed: str, broken: Broken | None) -> str:
    """Leaves a note, and returns what to add to the tool's result."""
    if broken is None:
        text = f"{deed} may break links. The link index was still reading the site's pages."
    elif broken:
        named = [f"{path} ({targets[0][:100]})" for path, targets in broken.items()][:MOST_NAMED]
        more = f" and {len(broken) - len(named):,} more" if len(broken) > len(named) else ""
        pages = "1 page" if len(broken) == 1 else f"{len(broken):,} pages"
        text = f"{deed} breaks links in {pages}: {', '.join(named)}{more}."
    else:
        return ""
    context.note(text)
    return f" {text}"
