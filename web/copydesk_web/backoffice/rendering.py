"""Markdown and HTML from pages and models, made safe to show. Showing it makes the browser fetch nothing."""

import functools
import re
from collections.abc import Callable
from typing import TYPE_CHECKING
from urllib.parse import unquote, urlencode

from flask import has_request_context, request
from markupsafe import Markup

from copydesk.content.entities import unescape_html

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from nh3 import Cleaner

MAX_CHARACTERS = 200_000

# As the cleaner writes a tag. Matching every tag keeps us out of their attributes.
_TAG = re.compile(r'<(\w+)((?: [\w-]+="[^"]*")*)>')
_ATTRIBUTE = re.compile(r'([\w-]+)="([^"]*)"')
_HTML_START = re.compile(r"(?i)\s*<(!-- wp:|(p|h[1-6]|ul|ol|table|blockquote|figure|article|section)[\s>])")
_MARKDOWN_BLOCK = re.compile(r"^(#{1,6} |```|[-*] )", re.MULTILINE)

_TEMPLATE_ADDRESS = re.compile(r"(?<=\]\()\{[{%][^{}]{0,500}\}\}?")
_CAPTION = re.compile(r"\[(/?)caption\b[^\[\]]*\](?![(\[:])")

ImageFinder = Callable[[str], str | None]


def page_html(text: str, find_image: ImageFinder | None = None) -> Markup:
    """`find_image` turns an image's address into one of our own. Any other image is shown as its words."""
    shown = text[:MAX_CHARACTERS]
    # A template's tag can be a link's address only if it has no plain spaces.
    linked = _TEMPLATE_ADDRESS.sub(lambda tag: re.sub(r"\s", "\N{NO-BREAK SPACE}", tag[0]), shown)
    rendered = shown if is_html(shown) else markdown().render(linked)
    cleaned = safe_html(
        _CAPTION.sub(r"<\1figure>", rendered) if "[/caption]" in shown else rendered, find_image
    )
    cut = Markup('<p class="notice">Only the first {:,} characters are shown.</p>').format(MAX_CHARACTERS)
    return cleaned + cut if len(text) > MAX_CHARACTERS else cleaned


def reply_html(text: str) -> Markup:
    """HTML in a model's reply stays text, since a reply about `<div>` means the tag."""
    rest = text[MAX_CHARACTERS:]
    shown = safe_html(markdown(takes_html=False).render(text[:MAX_CHARACTERS]))
    return shown + Markup("<pre>{}</pre>").format(rest) if rest else shown


def safe_html(unsafe: str, find_image: ImageFinder | None = None) -> Markup:
    def shown(tag: re.Match[str]) -> str:
        if tag[1] != "img":
            return tag[0]
        given = {name: unescape_html(value) for name, value in _ATTRIBUTE.findall(tag[2])}
        source, alt = given.get("src", ""), given.get("alt", "")
        if own := find_image and find_image(source):
            return Markup('<img src="{}" alt="{}" loading="lazy">').format(own, alt)
        return Markup('<span class="image-words" title="{}">{}</span>').format(
            source[:300], alt or "No alt text"
        )

    return Markup(_TAG.sub(shown, _cleaner().clean(unsafe)))


def is_html(text: str) -> bool:
    """As Markdown, the indented lines of HTML would be read as code."""
    return bool(_HTML_START.match(text)) and not _MARKDOWN_BLOCK.search(text)


@functools.cache
def markdown(*, takes_html: bool = True) -> "MarkdownIt":
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark", {"html": takes_html}).enable(["table", "strikethrough"])


@functools.cache
def _cleaner() -> "Cleaner":
    import nh3

    spans = {"colspan", "rowspan"}
    return nh3.Cleaner(
        tags=nh3.ALLOWED_TAGS - {"area", "map", "header", "footer", "nav", "aside"},
        attributes={
            "a": {"href"},
            "img": {"src", "alt"},
            "ol": {"start"},
            "td": spans,
            "th": spans,
            "*": {"dir"},
        },
        url_schemes={"http", "https", "mailto", "tel"},
        attribute_filter=_attribute,
    )


def _attribute(tag: str, name: str, value: str) -> str | None:
    """An address without a host is one of the site's, and not one of the backoffice's."""
    if name != "href" or re.match(r"\s*(https?:|mailto:|tel:)", value, re.IGNORECASE):
        return value
    if tag_and_rest := re.match(r"(\{[^{}]*\{?[^{}]*\}+)(.*)", unquote(value[:1000])):
        quoted = re.search(r"[\"'](/[^\"']*)", tag_and_rest[1])
        value = quoted[1] if quoted else tag_and_rest[2]
    if value.startswith("//"):
        return f"https:{value}"
    if value.startswith("/"):
        root = request.script_root if has_request_context() else ""
        return f"{root}/content/at?{urlencode({'path': unquote(re.split('[?#]', value)[0])}, safe='/')}"
    return None
