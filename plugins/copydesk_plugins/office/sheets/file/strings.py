"""The texts that a workbook's cells share."""

import re
from array import array

from .markup import damaged, parsed, regular, text_of

_ITEM = re.compile(rb"<(?:\w+:)?si[\s>/]")
_SIMPLE = re.compile(rb'<si><t(?: xml:space="preserve")?>([^<&_\r]*)</t></si>')


class Strings:
    """Each is decoded when it is asked for. Most calls need few, and parsing all of them takes seconds."""

    def __init__(self, data: bytes) -> None:
        self._data = data = regular(data)
        self._starts = array("Q", (item.start() for item in _ITEM.finditer(data)))
        self._starts.append(max(data.rfind(b"</"), 0))

    def __getitem__(self, index: int) -> str:
        if not 0 <= index < len(self._starts) - 1:
            raise damaged()
        data, starts = self._data, self._starts
        if simple := _SIMPLE.match(data, starts[index]):
            return simple[1].decode(errors="replace")
        alone = data[: starts[0]] + data[starts[index] : starts[index + 1]] + data[starts[-1] :]
        return text_of(parsed(alone)[0])
