"""A page's HTML without what surrounds its content, and with absolute links."""

import collections
import contextlib
import html
import re
from collections.abc import Callable
from html.parser import HTMLParser
from typing import NamedTuple

from copydesk import InvalidInput

from .addresses import Address
from .nesting import Nesting
from .transfer import Deadline

MAX_TAGS = 300_000
MAX_TAG_CHARACTERS = 1_000_000
MAX_LINK_CHARACTERS = 10_000_000
"""Of all together."""

_VOID = {"area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source", "track", "wbr"}
_UNSEEN = {"script", "style", "template", "svg", "iframe", "select", "textarea", "title", "annotation"}
_KEPT_ATTRIBUTES = {"alt", "checked", "colspan", "rowspan", "start", "type", "value"}
_RENAMED = {"nav": "div", "noscript": "div"}  # The converter would drop them.
_ONLY_FOR_LOOKS = {"span", "font", "b", "i", "em", "strong"}  # Most of a page's tags, and they add no text.
_FRAME_ROLES = {"navigation", "banner", "contentinfo", "complementary", "search", "menubar"}
_FRAME_NAME = re.compile(
    r"(?:(?:site|main|top|global)[-_]?)?(?:nav|navbar|navigation|sidebar|breadcrumbs?)"
    r"|site[-_](?:header|footer)|skip[-_]link|cookie[-_](?:banner|notice|consent|bar)"
)
_HIDING_STYLE = re.compile(r"display\s*:\s*none", re.IGNORECASE)
# `html.unescape` raises on an endless number, and an embedded picture only makes its tag long.
_BALLAST = re.compile(r"&#\d{20,}|;base64,[\w+/=]{1000,}")
# The parser would read &region=1 in a link as ®ion=1, which no browser does.
_BEFORE_PARAMETER = re.compile(r"&(?=[A-Za-z][\w.%\[\]-]{0,60}=)")
_REFRESH = re.compile(r"""[\d.\s]*[;,]\s*(?:url\s*=\s*)?["']?([^"']+)""", re.IGNORECASE)
_PERMALINK_SIGNS = ("¶", "#", "§", "🔗")
_LEAST_SHARE = 0.1
_ENOUGH_TEXT = 200
_PIECE = 100_000


class Trimmed(NamedTuple):
    title: str
    html: str
    links: list[str]


class _Place(NamedTuple):
    """An open element, and what it and those around it make of their contents."""

    tag: str = ""
    is_unseen: bool = False
    is_frame: bool = False
    """Menus and the like, and what is hidden."""
    is_main: bool = False
    is_article: bool = False


def trimmed(source: str, address: Address, deadline: Deadline, *, whole: bool) -> Trimmed:
    page = _Page(address)
    source = _BEFORE_PARAMETER.sub("&amp;", _BALLAST.sub("", source))
    source += "<br>"  # A last tag ends the text before it.
    for start in range(0, len(source), _PIECE):
        deadline.left()
        page.feed(source[start : start + _PIECE])
        if page.is_too_intricate:
            raise InvalidInput("The page has too many tags or links to be read, or a tag without an end.")
    is_kept = _everything if whole else _content_of(page.text_lengths)
    kept = "".join(markup for place, markup in page.pieces if is_kept(place))
    return Trimmed(" ".join(page.title.split()), kept, list(page.links))


def _everything(place: _Place) -> bool:
    return True


def _content_of(lengths: collections.Counter[_Place]) -> Callable[[_Place], bool]:
    """The narrowest choice that has some text, since pages mark their parts wrongly too."""
    choices: list[Callable[[_Place], bool]] = [
        lambda place: place.is_main and not place.is_frame,
        lambda place: not place.is_frame,
    ]
    enough = min(_ENOUGH_TEXT, lengths.total() * _LEAST_SHARE)
    for is_kept in choices:
        if sum(length for place, length in lengths.items() if is_kept(place)) > enough:
            return is_kept
    return _everything


class _Page(HTMLParser):
    def __init__(self, address: Address) -> None:
        super().__init__()
        self.title = ""
        self.pieces: list[tuple[_Place, str]] = []
        self.text_lengths: collections.Counter[_Place] = collections.Counter()
        self.links: dict[str, None] = {}
        self._base = address
        self._open = [_Place()]
        self._nesting = Nesting()
        self._tags = self._link_characters = 0
        self._href: str | None = None
        """Of a link whose text is yet to come."""

    @property
    def is_too_intricate(self) -> bool:
        """Each of these costs many times its length in memory."""
        is_in_tag = not self.cdata_elem and self.rawdata[1:2].isalpha()
        return (
            self._tags > MAX_TAGS
            or self._link_characters > MAX_LINK_CHARACTERS
            or (is_in_tag and len(self.rawdata) > MAX_TAG_CHARACTERS)
        )

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        attributes = {name: value or "" for name, value in reversed(attrs)}
        self._tags += 1
        self._close(self._nesting.ended_by_start(tag))
        place = _inside(self._open[-1], tag, attributes)
        if tag not in _VOID:
            self._open.append(place)
            self._nesting.open(tag)
        if tag == "base":
            with contextlib.suppress(InvalidInput):
                self._base = self._base.leading_to(attributes.get("href", ""))
        elif place.is_unseen:
            return
        elif onward := _onward_address(tag, attributes):
            self._add_onward_link(place, onward)
        elif tag == "a":
            self._href = attributes.get("href")
        elif tag == "code":
            self._mark_code(place)
        elif tag not in _ONLY_FOR_LOOKS:
            if tag == "img" and attributes.get("alt"):
                self._begin_link(place)
            kept = (
                f' {key}="{html.escape(attributes[key])}"' for key in _KEPT_ATTRIBUTES & attributes.keys()
            )
            self.pieces.append((place, f"<{_RENAMED.get(tag, tag)}{''.join(kept)}>"))

    def handle_endtag(self, tag: str) -> None:
        self._close(self._nesting.ended_by_end(tag))

    def _close(self, count: int) -> None:
        for _ in range(count):
            place = self._open.pop()
            self._nesting.close()
            if place.tag == "a":
                self._href = None
            if place.tag == "code" and not place.is_unseen:
                self._mark_code(place)
            elif not place.is_unseen and place.tag not in _ONLY_FOR_LOOKS:
                self.pieces.append((place, f"</{_RENAMED.get(place.tag, place.tag)}>"))

    def handle_data(self, data: str) -> None:
        place, words = self._open[-1], data.strip()
        if place.tag == "title" and "svg" not in self._nesting:
            self.title += data
        if place.is_unseen or (self._href and words in _PERMALINK_SIGNS):
            return
        if words:
            self._begin_link(place)
            self.text_lengths[place] += len(words)
        self.pieces.append((place, html.escape(data, quote=False)))

    def parse_marked_section(self, i: int, report: bool = True) -> int:
        """As browsers do. The parser's own raises on a keyword that it does not know."""
        return self.parse_bogus_comment(i)

    def _add_onward_link(self, place: _Place, address: str) -> None:
        self._href = address
        self.pieces.append((place, "<p>"))
        self._begin_link(place)
        self.pieces.append((place, "The page goes on here</a></p>"))

    def _mark_code(self, place: _Place) -> None:
        if "pre" not in self._nesting:
            self._begin_link(place)
            self.pieces.append((place, "`"))

    def _begin_link(self, place: _Place) -> None:
        """At its first words, because a link around whole blocks cannot be written in Markdown."""
        href, self._href = self._href, None
        if not href or (href.startswith("#") and not href.startswith(("#/", "#!"))):
            return
        if not href.lower().startswith("mailto:"):
            try:
                href = str(self._base.leading_to(href))
            except InvalidInput:
                return
            self.links[href] = None
            self._link_characters += len(href)
        self.pieces.append((place, f'<a href="{html.escape(href)}">'))


def _onward_address(tag: str, attributes: dict[str, str]) -> str | None:
    """Where a browser would go by itself. Such a page often has no text of its own."""
    if tag == "meta" and attributes.get("http-equiv", "").lower() == "refresh":
        found = _REFRESH.match(attributes.get("content", ""))
        return found[1] if found else None
    return attributes.get("src") if tag == "frame" else None


def _inside(outer: _Place, tag: str, attributes: dict[str, str]) -> _Place:
    if tag in _ONLY_FOR_LOOKS and not attributes.keys() & {"hidden", "style", "role"}:
        return _Place(tag, *outer[1:])
    role = attributes.get("role", "").lower()
    # Pages hide their root until their scripts have run, and a tab until it is chosen.
    is_shown_later = tag in ("html", "body") or role == "tabpanel"
    is_hidden = (
        attributes.get("hidden", "until-found") != "until-found"
        or _HIDING_STYLE.search(attributes.get("style", "")) is not None
        or (tag == "dialog" and "open" not in attributes)
    )
    is_main = tag == "main" or role == "main"
    names = f"{attributes.get('id', '')} {attributes.get('class', '')}".lower().split()
    is_in_content = outer.is_main or outer.is_article
    is_frame = (
        tag == "nav"
        or role in _FRAME_ROLES
        or (tag in ("header", "footer", "aside") and not is_in_content)
        or (tag in ("div", "ul", "a", "table") and any(map(_FRAME_NAME.fullmatch, names)))
    )
    return _Place(
        tag,
        is_unseen=outer.is_unseen or tag in _UNSEEN,
        is_frame=((outer.is_frame or is_frame) and not is_main) or (is_hidden and not is_shown_later),
        is_main=outer.is_main or is_main,
        is_article=outer.is_article or tag == "article",
    )
