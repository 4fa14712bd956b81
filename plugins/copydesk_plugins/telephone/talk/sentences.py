"""Turning Markdown, as it streams, into sentences that can be spoken."""

import re
from collections.abc import Iterator

from markdown_it import MarkdownIt

LONGEST = 300
_END = re.compile(r"\n|[.!?…]+[\"'”»)*_]*[ \t]|[。！？]")
_SEEMS_ENDED = re.compile(r"[.!?…:][\"'”»)*_]*\Z")
_ABBREVIATION = re.compile(r"(?:\A\s*\d+|(?<![\w'’])(?:[^\W\d]|Mrs?|Ms|Dr|Prof|St|Nr|Sra?|Mme|bzw|ca))\. \Z")
_FENCE = re.compile(r"\s*(```|~~~)")
_ADDRESS = re.compile(r"https?://(?:www\.)?([\w.-]*\w)(?:\S*[\w/])?")
_STRAY_MARKS = re.compile(r"(?<!\s)\*+|\*+(?!\s)|`+|~~|(?<!\w)_+|_+(?!\w)|^\[[ xX]\] ")
_MARKDOWN = MarkdownIt()


class Sentences:
    def __init__(self, instead_of_code: str) -> None:
        self._instead_of_code = instead_of_code
        self._pending = ""
        self._fence = ""

    def feed(self, text: str) -> list[str]:
        """Those that it completes."""
        self._pending += text
        return [spoken for piece in self._pieces() if (spoken := self._spoken(piece))]

    def pause(self) -> list[str]:
        """The model has stopped for now, as to call a tool. What looks whole need not wait for a space."""
        return self.finish() if _SEEMS_ENDED.search(self._pending) else []

    def finish(self) -> list[str]:
        return self.feed("\n")

    def _pieces(self) -> Iterator[str]:
        while length := self._next_length():
            piece, self._pending = self._pending[:length], self._pending[length:]
            yield piece

    def _next_length(self) -> int:
        text = self._pending[:LONGEST]
        for end in _END.finditer(text):
            sentence = text[: end.end()]
            is_within_link = sentence.rfind("[") > sentence.rfind("]")
            if end[0] == "\n" or not (is_within_link or _ABBREVIATION.search(sentence)):
                return end.end()
        return (text.rfind(" ") + 1 or LONGEST) if len(text) == LONGEST else 0

    def _spoken(self, piece: str) -> str:
        fence = _FENCE.match(piece)
        if self._fence:
            self._fence = "" if fence and fence[1] == self._fence else self._fence
            return ""
        if fence:
            self._fence = fence[1]
            return self._instead_of_code
        # Markdown takes the answer "42." for an empty list.
        return piece.strip() if piece.strip().removesuffix(".").isdecimal() else _plain(piece)


def _plain(markdown: str) -> str:
    words = []
    for block in _MARKDOWN.parse(markdown.strip()):
        if block.type == "html_block":
            words.append(re.sub("<[^>]*>", " ", block.content))
        words += [each.content for each in block.children or () if each.type != "html_inline"]
    text = _STRAY_MARKS.sub("", _ADDRESS.sub(r"\1", "".join(words)))
    text = ", ".join(filter(None, (" ".join(cell.split()) for cell in text.split("|"))))
    return text if any(map(str.isalnum, text)) else ""
