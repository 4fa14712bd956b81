"""A model's Markdown as Telegram can show it. No link hides its address, and HTML stays text."""

import re
from collections.abc import Iterable

from markdown_it import MarkdownIt
from markdown_it.token import Token

from copydesk_plugins.telegram.styled import (
    BOLD,
    ITALIC,
    QUOTE,
    STRIKE,
    Style,
    Styled,
    Styles,
    as_code,
    joined,
)

_PARSER = MarkdownIt("js-default")
_STYLES = {"strong": BOLD, "heading": BOLD, "th": BOLD, "em": ITALIC, "s": STRIKE, "blockquote": QUOTE}
_INDENT = "   "


def from_markdown(markdown: str) -> Styled:
    writer = _Writer()
    writer.write(_PARSER.parse(markdown))
    return joined(writer.runs)


class _Writer:
    def __init__(self) -> None:
        self.runs: list[tuple[str, Styles]] = []
        self._open: list[Style] = []
        self._lists: list[int | None] = []
        """For each that is open, the next item's number."""
        self._link_start, self._link_address = 0, ""
        self._owed_newlines = 0
        self._is_after_bullet = self._is_in_row = False

    def write(self, tokens: Iterable[Token]) -> None:
        for token in tokens:
            style = _STYLES.get(token.type.rpartition("_")[0])
            if style and token.nesting < 0:
                self._open.pop()
            self._write(token)
            if style and token.nesting > 0:
                self._open.append(style)

    def _write(self, token: Token) -> None:
        match token.type:
            case "inline":
                self.write(token.children or ())
            case "text" | "text_special":
                self._add(token.content)
            case "softbreak" | "hardbreak":
                self._add("\n" + _INDENT * len(self._lists))
            case "code_inline":
                self._add(token.content, as_code(frozenset(self._open)))
            case "fence" | "code_block":
                language = re.match(r"[\w+#-]{0,32}", token.info.strip())
                self._break(1 if self._lists else 2)
                self._add(
                    token.content.rstrip("\n"), frozenset({Style("pre", language[0] if language else "")})
                )
            case "link_open":
                self._link_start, self._link_address = len(self.runs), str(token.attrs["href"])
            case "link_close" if token.markup != "autolink":
                self._add_address(self._link_address, self._link_start)
            case "image":
                start = len(self.runs)
                self.write(token.children or ())
                self._add_address(str(token.attrs["src"]), start)
            case "hr":
                self._break(2)
                self._add("———")
            case "paragraph_open" | "heading_open" | "table_open":
                self._break(1 if self._lists else 2)
            case "bullet_list_open" | "ordered_list_open":
                self._break(1 if self._lists else 2)
                self._lists.append(int(token.attrs.get("start", 1)) if token.tag == "ol" else None)
            case "bullet_list_close" | "ordered_list_close":
                self._lists.pop()
            case "list_item_open":
                self._add_bullet()
            case "list_item_close":
                self._is_after_bullet = False
            case "tr_open":
                self._break(1)
                self._is_in_row = False
            case "th_open" | "td_open":
                self._add(" | " if self._is_in_row else "")
                self._is_in_row = True

    def _add_bullet(self) -> None:
        number = self._lists[-1]
        self._break(1)
        self._add(_INDENT * (len(self._lists) - 1) + ("• " if number is None else f"{number}. "))
        self._lists[-1] = None if number is None else number + 1
        self._is_after_bullet = True

    def _add_address(self, address: str, label_start: int) -> None:
        label = "".join(words for words, _ in self.runs[label_start:]).strip()
        if address and label != address:
            self._add(f" ({address})" if label else address)

    def _break(self, newlines: int) -> None:
        if self.runs and not self._is_after_bullet:
            self._owed_newlines = max(self._owed_newlines, newlines)

    def _add(self, words: str, styles: Styles | None = None) -> None:
        if not words:
            return
        styles = frozenset(self._open) if styles is None else styles
        if self._owed_newlines:
            self.runs.append(("\n" * self._owed_newlines, self.runs[-1][1] & styles & {QUOTE}))
        self.runs.append((words, styles))
        self._owed_newlines, self._is_after_bullet = 0, False
