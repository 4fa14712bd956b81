"""Reading through escapes, so that `Ren&eacute;e` and `Ren\\u00e9e` are found as `Renée` is."""

import bisect
import json
import re
from collections.abc import Callable
from urllib.parse import unquote

from copydesk.content.entities import unescape_html

_ESCAPE = re.compile(
    r"\\{1,4}+(?:u(?P<code>[0-9a-fA-F]{4})|(?P<blank>[nrt])|(?P<mark>[-_.@+/\"'*]))"
    r"|(?P<entity>&#?\w{2,8};)|(?P<quoted>(?:%[0-9A-Fa-f]{2}){1,4})|[\u00ad\u200b-\u200d\u2060\ufeff]"
)
_JSON_VALUE = re.compile(r'(?P<string>"(?:[^"\\]++|\\.)*+")(?P<colon>\s*+:)?|-?\d[\d.eE+-]*+')


class Reading:
    """A text as a person would read it, with a way back to where each part is written."""

    def __init__(self, written: str) -> None:
        self._ends, self._shifts = [0], [0]
        self.text = _ESCAPE.sub(self._read, written)

    def written_at(self, position: int) -> int:
        return position + self._shifts[bisect.bisect_right(self._ends, position) - 1]

    def _read(self, escape: re.Match[str]) -> str:
        meant = _meaning(escape)
        self._shifts.append(self._shifts[-1] + len(escape[0]) - len(meant))
        self._ends.append(escape.end() - self._shifts[-1])
        return meant


def _meaning(escape: re.Match[str]) -> str:
    match escape.lastgroup:
        case "code":
            code = int(escape["code"], 16)
            return " " if 0xD800 <= code <= 0xDFFF else chr(code)
        case "blank":
            return "\n"
        case "mark":
            return escape["mark"]
        case "entity":
            return unescape_html(escape[0]).replace("\u00ad", "")
        case "quoted":
            return unquote(escape[0])
    return ""


def is_json(text: str) -> bool:
    if not text.lstrip().startswith(("{", "[", '"')):
        return False
    try:
        json.loads(text)
    except (ValueError, RecursionError):
        return False
    return True


def as_lines(document: str) -> str:
    """JSON as `key: value` lines, in which a key can tell what its value is."""
    parts = [
        f"\n{_value(found)}: " if found["colon"] else f"{_value(found)}\n"
        for found in _JSON_VALUE.finditer(document)
    ]
    return "".join(parts)


def with_values(document: str, change: Callable[[str], str]) -> str:
    """Change the keys, strings and numbers of JSON. What does not change keeps its spelling."""

    def respelled(found: re.Match[str]) -> str:
        value = _value(found)
        changed = change(value)
        return found[0] if changed == value else f'"{escaped(changed)}"{found["colon"] or ""}'

    return _JSON_VALUE.sub(respelled, document)


def escaped(value: str) -> str:
    """As it is written between JSON's quotes."""
    return json.dumps(value, ensure_ascii=False)[1:-1]


def _value(found: re.Match[str]) -> str:
    return str(json.loads(found["string"])) if found["string"] else found[0]
