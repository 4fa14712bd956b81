"""A page's words without its markup, which costs tokens and confuses small models."""

import functools
import re
from typing import TYPE_CHECKING

from copydesk.content.entities import unescape_html
from copydesk.content.items import DATA, MEDIA, Item, is_blank
from copydesk.content.markup import Markup

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

_UNSHOWN = ("comment", "shortcode", "template tag", "import or export", "directive")
_UNSHOWN_CODE = re.compile(r"<(?:script|style|svg)\b", re.IGNORECASE)
_TAG = re.compile(r"<[^<>]*>")


def prose_of(page: Item, limit: int | None = None) -> str:
    """A line for each heading, paragraph, list item or cell in the first `limit` characters of its body.

    Code counts only where there is nothing else. A catalogue's row has no body, and is known by its fields.
    """
    if "body" not in page.fields and page.type not in (MEDIA, DATA):
        return "\n".join(f"{name}: {value}" for name, value in page.fields.items() if not is_blank(value))
    tokens = _parser().parse(_shown(page.fields.get("body", "")[:limit]))
    lines = [" ".join(_words(token).split()) for token in tokens]
    prose = [line for line in lines if any(map(str.isalnum, line))]
    code = [token.content for token in tokens if token.type in ("fence", "code_block")]
    return "\n".join(prose or code).strip()


def _shown(text: str) -> str:
    pieces, copied = [], 0
    for start, end, reason in sorted(Markup(text).spans()):
        is_destination = reason == "link destination"  # One that a template computes would not parse.
        if is_destination or reason in _UNSHOWN or _UNSHOWN_CODE.match(text, start):
            pieces += [text[copied:start], "()" * is_destination]
            copied = max(copied, end)
    return "".join(pieces) + text[copied:]


@functools.cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt  # An idle server need not hold it.

    return MarkdownIt("commonmark").enable(["table", "strikethrough"])


def _words(token: "Token") -> str:
    match token.type:
        case "inline":
            return "".join(map(_words, token.children or ()))
        case "text" | "code_inline":
            return token.content
        case "softbreak" | "hardbreak":
            return " "
        case "html_block":
            return unescape_html(_TAG.sub(" ", token.content))
    return ""
