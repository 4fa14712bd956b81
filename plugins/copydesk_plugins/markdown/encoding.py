"""How a file was saved, its encoding and line ends, kept apart from what it says."""

import re
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from typing import Self

from copydesk import InvalidInput, decode_text

from .values import origins

_WINDOWS = "cp1252"
_LINE_END = re.compile(r"\r\n?|\n")


@dataclass(frozen=True)
class SavedText:
    """A file's `text`, with every line end as LF, and what it takes to save it the same way again."""

    text: str
    line_ends: list[str]
    encoding: str
    byte_order_mark: bytes

    @classmethod
    def decode(cls, data: bytes) -> Self:
        decoded = decode_text(data)
        text, encoding, mark = decoded.text, decoded.encoding, decoded.byte_order_mark
        if "\r" not in text:
            return cls(text, [], encoding, mark)
        return cls(_LINE_END.sub("\n", text), _LINE_END.findall(text), encoding, mark)

    def encode(self, text: str) -> bytes:
        """Save another text the way this one was saved."""
        text = self._with_line_ends(text)
        if self.encoding != _WINDOWS:
            return self.byte_order_mark + text.encode(self.encoding)
        with suppress(UnicodeEncodeError, InvalidInput):
            data = text.encode(_WINDOWS)
            if decode_text(data).encoding == _WINDOWS:
                return data
        return text.encode()

    def _with_line_ends(self, text: str) -> str:
        counts = Counter(self.line_ends)
        usual = max(counts, key=counts.__getitem__, default="\n")
        if len(counts) <= 1:
            return text.replace("\n", usual)

        *lines, unended = text.split("\n")
        pieces: list[str] = []
        end = usual
        for line, origin in zip(lines, origins(self.text.split("\n")[:-1], lines), strict=True):
            own_end = end if origin is None else self.line_ends[origin]
            # A CR directly before an LF would read as one line end.
            end = "\r\n" if (end, line, own_end) == ("\r", "", "\n") and pieces else own_end
            pieces.append(line + end)
        return "".join(pieces) + unended
