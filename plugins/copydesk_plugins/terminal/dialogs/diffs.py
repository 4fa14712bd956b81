"""A change set and its changes, in words."""

from textual.content import Content

from copydesk_plugins.terminal import look
from copydesk_plugins.terminal.language import tr
from copydesk_plugins.terminal.server import Json
from copydesk_plugins.terminal.text import muted, plain


def state_of(change_set: Json) -> str:
    states = {
        "pending": tr("Pending"),
        "applied": tr("Applied"),
        "rejected": tr("Rejected"),
        "undone": tr("Undone"),
    }
    counts = tr("Changes: {changes} · Pages: {pages}", changes=change_set["total"], pages=change_set["pages"])
    return f"{states[change_set['status']]} · {counts}"


def row_of(change: Json, *, is_left_out: bool, has_conflict: bool) -> Content:
    kinds = {"create": tr("new page"), "delete": tr("deleted"), "move": tr("moved")}
    return Content.assemble(
        muted("○ ") if is_left_out else plain("● ", "$success"),
        plain(change["path"], "strike $text-muted" if is_left_out else ""),
        muted(f"  {kinds.get(change['kind'], change['field'])}"),
        muted(f" · {tr('left out')}" if is_left_out else ""),
        plain(f" · {tr('conflict')}" if has_conflict else "", "$error"),
    )


def word_diff(hunks: list[Json]) -> Content:
    """The brackets say what the colours do, for a terminal or a reader without them."""
    return Content("\n\n").join(
        muted(f"{tr('Line {number}', number=hunk['line'])}\n")
        + Content().join(map(_span, hunk["spans"])).rstrip("\n")
        for hunk in hunks
    )


def _span(span: Json) -> Content:
    text = span["text"]
    if span["kind"] == "same":
        return plain(text)
    sign, style = ("-", look.REMOVED) if span["kind"] == "removed" else ("+", look.ADDED)
    words = text.rstrip("\r\n") or "↵"
    marked = Content.assemble(muted(f"[{sign}"), plain(words, style), muted("]"))
    return marked + plain(text[len(text.rstrip("\r\n")) :])
