"""Keeping the links that lead to a heading, when the heading is reworded."""

import html
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection
from urllib.parse import unquote

from copydesk import unescape_html
from copydesk_plugins.rewrite.fields import Field

_LINK = re.compile(r"""(?:\]\(\s*+<?|\]:[ \t]*+|href=["'])#([\w%.-]++)""")
_OWN_ID = re.compile(r"""(?:\b(?:id|name)=["']?|\{:? ?#)([\w%.-]++)""")
_MARKUP = re.compile(r"\]\([^()]*+\)|<[^<>]*+>|\{[^{}]*+\}")


class Anchors:
    """Site generators spell a heading's anchor in many ways, but all keep its letters and digits."""

    def __init__(self, field: Field, linked: Collection[str]) -> None:
        self.notes: list[str] = []
        self._name = field.name
        self._seen: Counter[str] = Counter()
        self._wanted: dict[str, list[str]] = defaultdict(list)
        links, own = [*_LINK.findall(field.text), *linked], set(_OWN_ID.findall(field.text))
        for anchor in sorted({unquote(link) for link in links if link not in own}):
            self._wanted[_letters(anchor)].append(anchor)

    def kept(self, old: str, new: str) -> str:
        """The new heading, with the old one's anchor if a link needs it. Give it every heading, in order."""
        key = _letters(_plain(old))
        repeats = self._seen[key]
        self._seen[key] += 1
        anchors = self._wanted.pop(f"{key}{repeats or ''}", [])
        if not anchors or _slug(old) == _slug(new):
            return new
        self.notes.append(
            f"A heading in {self._name} was given the anchor #{anchors[0]}, so that links to it still work."
        )
        return new + "".join(f'<a id="{html.escape(anchor)}"></a>' for anchor in anchors)


def _plain(heading: str) -> str:
    return unescape_html(_MARKUP.sub("", heading))


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text.casefold())))


def _slug(heading: str) -> str:
    return re.sub(r"[^\w -]", "", _plain(heading).lower())
