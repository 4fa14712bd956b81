"""The text of HTML, with its headings, lists and tables."""

import contextlib
import re
from collections.abc import Iterable, Sequence
from html.parser import HTMLParser

from copydesk import InvalidInput, decode_text

_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_UNSEEN = {"script", "style", "template", "noscript", "svg", "nav", "select", "iframe", "title"}
_VOID = {"area", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source", "track", "wbr"}
_END_IS_OPTIONAL = {"p", "li", "dt", "dd", "tr", "td", "th", "option", "html", "body"}
_BLOCK = re.compile(
    "address|article|aside|blockquote|body|caption|d[dlt]|details|div|fieldset|figcaption|figure|footer|form"
    "|h[1-6r]|header|legend|li|main|[ou]l|p|pre|section|summary|table|t[dhr]"
)
_LONGEST_LIST = 20_000  # Characters. Each item that is added copies it.
_CHARSET = re.compile(rb"""<(?:meta[^>]*charset|\?xml[^>]*encoding)\s*=\s*["']?([\w-]+)""", re.IGNORECASE)
_WESTERN = re.compile("utf|(us-)?ascii|latin-?1$|iso-8859-1$", re.IGNORECASE)


def page_blocks(data: bytes) -> list[str]:
    return html_blocks(_decoded(data))


def html_blocks(html: str) -> list[str]:
    page = _Page()
    page.feed(re.sub(r"\r\n?", "\n", html))
    page.close()
    has_title = any(block.startswith("# ") for block in page.blocks)
    return [heading(1, page.title), *page.blocks] if page.blocks and not has_title else page.blocks


def heading(level: int, text: str) -> str:
    return f"{'#' * min(level, 6)} {one_line(text)}" if text.strip() else ""


def paragraph(text: str) -> str:
    """A line such as "# of seats" must not pass for a heading, or for the start of code."""
    return re.sub(r"(?m)^(?=#{1,6}(?:\s|$)|```|~~~)", r"\\", text.strip())


def one_line(text: str) -> str:
    return " ".join(text.split())


def table(rows: Iterable[Sequence[str]]) -> str:
    cells = [[one_line(cell).replace("|", r"\|") for cell in row] for row in rows]
    if not (filled := [row for row in cells if any(row)]):
        return ""
    width = max(map(len, filled))
    head = filled[0] + [""] * (width - len(filled[0]))
    return "\n".join(f"| {' | '.join(row)} |" for row in (head, ["---"] * width, *filled[1:]))


def _decoded(data: bytes) -> str:
    """A page may name an encoding that cannot be told from its bytes. Pages saved as UTF-8 often still do."""
    declared = _CHARSET.search(data[:2048])
    if declared and not _WESTERN.match(encoding := declared[1].decode()):
        with contextlib.suppress(InvalidInput):
            if (decoded := decode_text(data)).encoding.startswith("utf"):
                return decoded.text
        with contextlib.suppress(LookupError, UnicodeError):
            return data.decode(encoding)
    return decode_text(data).text


class _Page(HTMLParser):
    """Keeps no tree, so that neither missing end tags nor deep nesting matter."""

    def __init__(self) -> None:
        super().__init__()
        self.title = ""
        self.blocks: list[str] = []
        self._text: list[str] = []
        self._unseen: list[str] = []
        """The element that is being passed over, once for each time that it is open."""
        self._level = 0
        self._is_item = self._is_code = self._follows_item = False
        self._rows: list[list[str]] = []

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        attributes = dict(attrs)
        is_hidden = "hidden" in attributes and tag not in _VOID and tag not in _END_IS_OPTIONAL
        if self._unseen:
            self._unseen += [tag] * (tag == self._unseen[0])
        elif tag in _UNSEEN or is_hidden:
            self._unseen = [tag]
        elif tag == "br":
            self._text.append("\n")
        elif tag == "img" and (alt := attributes.get("alt")):
            self.handle_data(f" {alt} ")
        elif _BLOCK.fullmatch(tag) and not (self._level and tag in ("div", "p") and not self._text):
            self._end_block()
            self._start_block(tag)

    def handle_endtag(self, tag: str) -> None:
        if self._unseen:
            del self._unseen[: tag == self._unseen[0]]
        elif _BLOCK.fullmatch(tag):
            self._end_block()
            self._is_item &= tag != "li"
            self._is_code &= tag != "pre"
            if tag == "table":
                self._end_table()

    def handle_data(self, data: str) -> None:
        if self._unseen == ["title"]:
            self.title += data
        elif not self._unseen and (self._text or self._is_code or data.strip()):
            self._text.append(data if self._is_code else data.replace("\n", " "))

    def close(self) -> None:
        super().close()
        self._end_block()
        self._end_table()

    def _start_block(self, tag: str) -> None:
        self._level = _HEADINGS.get(tag, 0)
        self._is_item |= tag == "li"
        self._is_code |= tag == "pre"
        if tag == "table" or self._level:  # A table with headings or tables in it only lays out the page.
            self._end_table()
        elif tag == "tr":
            self._rows.append([])
        elif tag in ("td", "th") and self._rows:
            self._rows[-1].append("")

    def _end_block(self) -> None:
        text, level = "".join(self._text), self._level
        self._text, self._level = [], 0
        if not text.strip():
            return
        if level:
            self._add(heading(level, text))
        elif self._rows and self._rows[-1]:
            self._rows[-1][-1] += f" {text}"
        elif self._is_code:
            fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
            self._add("\n".join([fence, text.strip("\n"), fence]))
        elif self._is_item:
            self._add(f"- {one_line(text)}", is_item=True)
        else:
            self._add(paragraph("\n".join(map(one_line, text.split("\n")))))
        self._is_item = False

    def _end_table(self) -> None:
        self._add(table(self._rows))
        self._rows = []

    def _add(self, block: str, *, is_item: bool = False) -> None:
        if is_item and self._follows_item and len(self.blocks[-1]) < _LONGEST_LIST:
            self.blocks[-1] += f"\n{block}"
        elif block:
            self.blocks.append(block)
        self._follows_item = is_item
