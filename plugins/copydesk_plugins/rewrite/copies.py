"""What a translated copy takes from its original, and where its links lead."""

import re
from collections import Counter
from collections.abc import Callable
from typing import Any

from copydesk import Item, Markup
from copydesk_plugins.rewrite.fields import Field, is_from_wordpress

_ADDRESS_FIELDS = ("permalink", "redirect_from", "aliases", "url")
_LINKING = ("link destination", "link definition", "HTML tag")
_ADDRESS = re.compile(r"""(?:(?<=\])[(:]\s*+<?|\s(?:href|src|to)=["'])(?P<address>[^\s"'<>()]++)""")
_TO_A_PAGE = re.compile(r"(?P<path>(?:/[\w-][\w.-]*?)+?)(?P<ending>/|\.mdx?|\.html?)?(?P<anchor>#.*)?")
_RELATIVE = re.compile(r"(?![a-z]+:)[\w.]")


def copied_fields(page: Item, tag: str) -> dict[str, Any]:
    """Two pages cannot have one address, and a copy of a published post is not yet published."""
    left_out = (*_ADDRESS_FIELDS, "status") if is_from_wordpress(page) else _ADDRESS_FIELDS
    return {
        name: tag if name in ("lang", "locale") else value
        for name, value in page.fields.items()
        if "@" not in name and (name not in left_out or (name == "url" and "://" in str(value)))
    }


class Relinker:
    """`copy_of` gives the path of a page's translation, or the page's own if it has none, or else None."""

    def __init__(self, copy_of: Callable[[str], str | None]) -> None:
        self._copy_of = copy_of
        self._left: Counter[str] = Counter()

    def relinked(self, text: str, field: Field) -> str:
        pieces, copied = [], 0
        for start, end, reason in sorted(Markup(text, is_markdown=field.syntax != "html").spans()):
            for found in _ADDRESS.finditer(text, max(start, copied), end) if reason in _LINKING else ():
                pieces += [text[copied : found.start("address")], self._new(found["address"])]
                copied = found.end()
        return "".join(pieces) + text[copied:]

    def notes(self, target: str) -> list[str]:
        notes = {
            "relative": f"Its relative links now start from {target}. Check where they lead.",
            "original": f"Links that still lead to an original: {self._left['original']}.",
        }
        return [note for kind, note in notes.items() if self._left[kind]]

    def _new(self, address: str) -> str:
        self._left["relative"] += bool(_RELATIVE.match(address))
        if (link := _TO_A_PAGE.fullmatch(address)) and (copy := self._copy_of(link["path"])):
            if copy != link["path"] and not link["anchor"]:  # A translated heading has another anchor.
                return copy + (link["ending"] or "")
            self._left["original"] += 1
        return address
