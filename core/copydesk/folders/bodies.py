"""A Markdown file always has a body, with plain line ends. A table's row or a WordPress post need not."""

import re
from collections import Counter

from copydesk.values import Fields

_LINE_END = re.compile(r"(\r\n?|\n)")


def as_filed(fields: Fields, like: Fields | None) -> Fields:
    """A page's fields as its file would give them back. `like` shows what that kind of file can hold."""
    if "body" not in fields:
        return fields | {"body": ""} if like is None or "body" in like else fields
    if "\r" in fields["body"] and "\r" not in (like or {}).get("body", ""):
        return fields | {"body": _LINE_END.sub("\n", fields["body"])}
    return fields


def as_before(merged: Fields, filed: Fields, original: Fields) -> Fields:
    """Undo `as_filed`, once a file's edits have been merged into what it gave."""
    if filed is original or "body" not in merged:
        return merged
    if merged["body"] == filed["body"]:
        rest = {name: value for name, value in merged.items() if name != "body"}
        return merged | {"body": original["body"]} if "body" in original else rest
    return merged | {"body": _with_line_ends(merged["body"], original.get("body", ""))}


def _with_line_ends(text: str, original: str) -> str:
    """Each line ends as it did, and a new one as most do."""
    parts = _LINE_END.split(original)
    ends = dict(zip(parts[::2], parts[1::2], strict=False))
    usual = next((end for end, _ in Counter(parts[1::2]).most_common(1)), "\n")
    *lines, unended = text.split("\n")
    restored = "".join(line + ends.get(line, usual) for line in lines) + unended
    # A CR directly before an LF would read as one line end.
    return restored if _LINE_END.sub("\n", restored) == text else text
