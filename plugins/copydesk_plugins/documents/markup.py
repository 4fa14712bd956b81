"""The text of HTML, with its headings, lists and tables."""

import contextlib
import re
from dataclasses import dataclass
from html.parser import HTMLParser

from copydesk import InvalidInput, decode_text

from .writing import heading, merged_down, one_line, paragraph, raised, table

_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_UNSEEN = {"script", "style", "template", "noscript", "svg", "nav", "select", "iframe", "title"}
_VOID = {"area", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source", "track", "wbr"}
_END_IS_OPTIONAL = {"p", "li", "dt", "dd", "tr", "td", "th", "option", "html", "body"}
_BLOCK = re.compile(
    "address|article|aside|blockquote|body|caption|d[dlt]|details|div|fieldset|figcaption|figure|footer|form"
    "|h[1-6r]|header|legend|li|main|[ou]l|p|pre|section|summary|table|t[dhr]"
)
_STRUCK = {"s", "strike", "del"}
_DEEPEST_LIST = 10
_WIDEST_SPAN = 100
_ADDRESS = re.compile(r"(?:https?://|mailto:)[^\s<>]+", re.IGNORECASE)
# The parser would take the start of &region=1 for an entity. In a link, no browser does.
_BEFORE_PARAMETER = re.compile(r"&(?=[A-Za-z][\w.%\[\]-]{0,60}=)")
_ENDLESS_NUMBER = re.compile(r"&#[0-9]{20,};?")  # The parser would raise.
_LONGEST_LIST = 20_000  # Characters. Each item that is added copies it.
_CHARSET = re.compile(rb"""<(?:meta[^>]*charset|\?xml[^>]*encoding)\s*=\s*["']?([\w-]+)""", re.IGNORECASE)
_WESTERN = re.compile("utf|(us-)?ascii|latin-?1$|iso-8859-1$", re.IGNORECASE)


def page_blocks(data: bytes, *, whole: bool = False) -> list[str]:
    return html_blocks(_decoded(data), with_links=whole)


def html_blocks(html: str, *, with_links: bool) -> list[str]:
    page = _Page(with_links)
    html = _ENDLESS_NUMBER.sub("\ufffd", re.sub(r"\r\n?", "\n", html))
    page.feed(_BEFORE_PARAMETER.sub("&amp;", html))
    page.close()
    has_title = any(block.startswith("# ") for block in page.blocks)
    return [heading(1, page.title), *page.blocks] if page.blocks and not has_title else page.blocks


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


def _number(attribute: str | None, default: int) -> int:
    return int(attribute) if attribute and re.fullmatch(r"[0-9]{1,9}", attribute) else default


@dataclass
class _List:
    number: int | None
    """Of the next item, if they are numbered."""
    mark: str = "- "


class _Table:
    """Each cell lands in its own column, whatever is merged before or above it."""

    def __init__(self) -> None:
        self.rows: list[list[str]] = []
        self.column: int | None = None
        """Of the cell that is open."""
        self._spans: dict[int, tuple[int, int]] = {}
        """By column, the first row of a merged cell and the row after its last."""

    def add_row(self) -> None:
        number, self.column = len(self.rows), None
        self._spans = {column: rows for column, rows in self._spans.items() if rows[1] > number}
        row = [""] * (max(self._spans, default=-1) + 1)
        for column, (first, _) in self._spans.items():
            row[column] = merged_down(self.rows[first][column])
        self.rows.append(row)

    def add_cell(self, columns: int, rows: int) -> None:
        number, column = len(self.rows) - 1, self.column or 0
        while column in self._spans:
            column += 1
        self.column, end = column, column + min(columns or 1, _WIDEST_SPAN)
        self.rows[-1] += [""] * (end - len(self.rows[-1]))
        self._spans |= dict.fromkeys(range(column, end), (number, number + rows))


class _Page(HTMLParser):
    """Keeps no tree, so that neither missing end tags nor deep nesting matter."""

    def __init__(self, with_links: bool) -> None:
        super().__init__()
        self.title = ""
        self.blocks: list[str] = []
        self._with_links = with_links
        self._text: list[str] = []
        self._unseen: list[str] = []
        """The element that is being passed over, once for each time that it is open."""
        self._level = 0
        self._is_item = self._is_code = self._follows_item = self._is_struck = self._is_raised = False
        self._link: tuple[str, int] | None = None
        """Its address, and where in the text it starts."""
        self._lists: list[_List] = []
        self._table = _Table()

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        attributes = dict(attrs)
        is_hidden = "hidden" in attributes and tag not in _VOID and tag not in _END_IS_OPTIONAL
        if self._unseen:
            self._unseen += [tag] * (tag == self._unseen[0])
        elif tag in _UNSEEN or is_hidden:
            self._unseen = [tag]
        elif not _BLOCK.fullmatch(tag):
            self._start_inline(tag, attributes)
        elif not (self._level and tag in ("div", "p") and not self._text):
            self._end_block()
            self._start_block(tag, attributes)

    def handle_endtag(self, tag: str) -> None:
        if self._unseen:
            del self._unseen[: tag == self._unseen[0]]
        elif _BLOCK.fullmatch(tag):
            self._end_block()
            self._is_item &= tag != "li"
            self._is_code &= tag != "pre"
            if tag == "table":
                self._end_table()
            elif tag in ("ol", "ul"):
                del self._lists[-1:]
        elif tag == "a":
            self._end_link()
        else:
            self._is_struck &= tag not in _STRUCK
            self._is_raised &= tag != "sup"

    def handle_data(self, data: str) -> None:
        if self._unseen == ["title"]:
            self.title += data
        elif not self._unseen and (self._text or self._is_code or data.strip()):
            if self._is_raised:
                data, self._is_raised = raised(data), False
            if self._is_struck and (words := data.strip()):
                data = data.replace(words, f"~~{words}~~")
            self._text.append(data if self._is_code else data.replace("\n", " "))

    def close(self) -> None:
        super().close()
        self._end_block()
        self._end_table()

    def _start_inline(self, tag: str, attributes: dict[str, str | None]) -> None:
        self._is_struck |= tag in _STRUCK
        self._is_raised |= tag == "sup"
        if tag == "br":
            self._text.append("\n")
        elif tag == "img" and (alt := attributes.get("alt")):
            self.handle_data(f" {alt} ")
        elif tag == "input" and attributes.get("type") == "checkbox":
            self.handle_data("☒ " if "checked" in attributes else "☐ ")
        elif tag == "a" and self._with_links and _ADDRESS.fullmatch(address := attributes.get("href") or ""):
            self._link = address, len(self._text)

    def _end_link(self) -> None:
        if self._link and not self._is_code:
            address, start = self._link
            text = "".join(self._text[start:])
            if (words := text.strip()) not in ("", address, address.removeprefix("mailto:")):
                self._text[start:] = [text.replace(words, f"[{words}]({address})")]
        self._link = None

    def _start_block(self, tag: str, attributes: dict[str, str | None]) -> None:
        self._level = _HEADINGS.get(tag, 0)
        self._is_code |= tag == "pre"
        if tag == "table" or self._level:  # A table with headings or tables in it only lays out the page.
            self._end_table()
        elif tag == "tr":
            self._table.add_row()
        elif tag in ("td", "th") and self._table.rows:
            self._table.add_cell(_number(attributes.get("colspan"), 1), _number(attributes.get("rowspan"), 1))
        elif tag == "ol" and attributes.get("type") != "none":
            self._lists.append(_List(_number(attributes.get("start"), 1)))
        elif tag in ("ol", "ul"):
            self._lists.append(_List(None, "- " * (tag == "ul")))
        elif tag == "li":
            self._is_item = True
            if self._lists and (inner := self._lists[-1]).number is not None:
                number = _number(attributes.get("value"), inner.number)
                inner.number, inner.mark = number + 1, f"{number}. "

    def _end_block(self) -> None:
        self._end_link()
        text, level = "".join(self._text), self._level
        self._text, self._level = [], 0
        if not text.strip():
            return
        if level:
            self._add(heading(level, text))
        elif self._table.column is not None:
            self._table.rows[-1][self._table.column] += f" {text}"
        elif self._is_code:
            fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
            self._add("\n".join([fence, text.strip("\n"), fence]))
        elif self._is_item:
            indent = "    " * len(self._lists[1:_DEEPEST_LIST])
            self._add(indent + (self._lists[-1].mark if self._lists else "- ") + one_line(text), is_item=True)
        else:
            self._add(paragraph("\n".join(map(one_line, text.split("\n")))))
        self._is_item = False

    def _end_table(self) -> None:
        self._add(table(self._table.rows))
        self._table = _Table()

    def _add(self, block: str, *, is_item: bool = False) -> None:
        if is_item and self._follows_item and len(self.blocks[-1]) < _LONGEST_LIST:
            self.blocks[-1] += f"\n{block}"
        elif block:
            self.blocks.append(block)
        self._follows_item = is_item
