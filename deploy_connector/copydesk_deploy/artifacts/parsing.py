"""Reading JSON that people have edited, and saying where it is broken."""

import json
import re
from collections import Counter
from typing import Any

from copydesk.errors import InvalidInput
from copydesk.values import MAX_DEPTH

_CONFLICT_MARKER = re.compile(r"^(<{7}|={7}|>{7})", re.MULTILINE)


def parse_object(text: str) -> dict[str, Any]:
    """Raise `InvalidInput` with a message that reads well after the file's name."""
    text = text.removeprefix("\ufeff")
    try:
        parsed = _DECODER.decode(text)
    except json.JSONDecodeError as error:
        if marker := _CONFLICT_MARKER.search(text):
            line = text.count("\n", 0, marker.start()) + 1
            raise InvalidInput(f"Line {line} is the marker of a merge conflict. Finish the merge.") from error
        raise InvalidInput(_explained(error)) from error
    except _Repeated as error:
        raise InvalidInput(
            f"The key {error.key!r:.80} is there twice in one object. Keep one.{_lines_with(error.key, text)}"
        ) from error
    except RecursionError as error:
        raise InvalidInput(f"It is nested more than {MAX_DEPTH} levels deep.") from error
    except ValueError as error:
        raise InvalidInput("It holds a number with too many digits.") from error
    if not isinstance(parsed, dict):
        raise InvalidInput("It must hold a JSON object.")
    return parsed


def _explained(error: json.JSONDecodeError) -> str:
    before, rest = error.doc[: error.pos].rstrip(), error.doc[error.pos :]
    if not (before or rest):
        return "It is empty. Restore it, or remove it."
    fault = error.msg.removesuffix(" at")
    if before.endswith(",") and rest.startswith(("}", "]")):
        fault = "Remove the comma before it"
    elif rest.startswith(("//", "/*", "#")):
        fault = "Remove the comment"
    elif rest.startswith(("“", "”", "‘", "’", "'")):
        fault = "Use straight double quotes"
    return f"Line {error.lineno}, column {error.colno} is not valid JSON. {fault}."


class _Repeated(Exception):
    def __init__(self, key: str) -> None:
        self.key = key


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """A careless merge leaves both sides' lines, and the last would win unseen."""
    parsed = dict(pairs)
    if len(parsed) < len(pairs):
        raise _Repeated(Counter(key for key, _ in pairs).most_common(1)[0][0])
    return parsed


def _lines_with(key: str, text: str) -> str:
    spelled = json.dumps(key, ensure_ascii=False)
    lines = [str(number) for number, line in enumerate(text.split("\n"), 1) if spelled in line]
    return f" Look at line {', '.join(lines[:10])}." if lines else ""


_DECODER = json.JSONDecoder(object_pairs_hook=_without_repeats)
