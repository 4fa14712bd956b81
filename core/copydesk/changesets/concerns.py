"""What an edit loses that a reviewer may not notice: links, numbers, or much of the text."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any

from copydesk.changesets.findings import Concern
from copydesk.content.items import texts_in
from copydesk.links.scanning import Anchors, scan
from copydesk.values import ABSENT
from copydesk.wording import count

MAX_EXAMPLES = 5
LONG_TEXT = 200
LEAST_KEPT = 0.6

_LINK_SIGN = re.compile(r"\]|://|href|src|\{[{%]")
_ANCHOR_SIGN = re.compile(r"^[ \t>]*+(?:#|==|--)|<[hH][1-6]|\b(?:id|name)=|\{:? ?#", re.MULTILINE)
# Digits in addresses, markup and the markers of a list say nothing to a reader.
_NOT_PROSE = re.compile(
    r"https?://\S++|\]\([^()\s]*+|\]\[\w++\]|\[\^?\d++\]|<[A-Za-z!/][^<>]*+>|&#?\w++;|\{[{%:][^{}]*+\}"
    r"|^[ \t>#]*+\d{1,3}[.)]\s",
    re.MULTILINE,
)
# Those in -5, FY21 and 5K, but not those in a name, such as h2 or 3D.
_NUMBER = re.compile(
    r"(?:(?<![^ (])[-−]|(?<![A-Za-z_\d])|(?<=[A-Z]{2})(?=\d\d))"
    r"\d++(?:[.,]\d++|[ \u00a0\u202f]\d{3}(?!\d))*+(?!(?![KMB])[A-Z]\b)"
)
_THOUSANDS = re.compile(r"(?<!^0)[., \u00a0\u202f](?=\d{3}(?!\d))")
_OUTSIDE = re.compile(r"(?:https?://|mailto:|tel:)(?:www\.)?(.+?)/?", re.IGNORECASE | re.DOTALL)
_SPELLINGS = (
    "zero one|first|once two|second|twice three|third four|fourth five|fifth six|sixth seven|seventh"
    " eight|eighth nine|ninth ten|tenth eleven twelve|noon"
)
_SPELLED = {str(n): re.compile(rf"(?i)\b(?:{words})\b") for n, words in enumerate(_SPELLINGS.split())}


class Rewording:
    """Most edits touch a few lines of a long text, so the whole is read only when those call for it."""

    def __init__(self, before: Any, after: Any) -> None:
        self.before, self.after = ("" if v is ABSENT else "\n".join(texts_in(v)) for v in (before, after))
        old, new = Counter(self.before.split("\n")), Counter(self.after.split("\n"))
        self._removed, self._added = "\n".join((old - new).elements()), "\n".join((new - old).elements())

    @cached_property
    def _links(self) -> tuple[set[str], set[str]]:
        if not (_LINK_SIGN.search(self._removed) or _LINK_SIGN.search(self._added)):
            return set(), set()
        return _addresses(self.before), _addresses(self.after)

    @property
    def new_links(self) -> set[str]:
        had, has = self._links
        return has - had

    @property
    def may_lose_anchors(self) -> bool:
        return bool(_ANCHOR_SIGN.search(self._removed))

    def concerns(self) -> list[Concern]:
        found = self._dropped_text(), self._dropped_links(), self._lost_numbers()
        return [concern for concern in found if concern]

    def _dropped_text(self) -> Concern | None:
        if self.before.strip() and not self.after.strip():
            return Concern("dropsText", "Removes all of the text.")
        if len(self.before) < LONG_TEXT or len(self._added) >= len(self._removed):
            return None
        before, after = ("".join(text.split()) for text in (self.before, self.after))
        if len(before) < LONG_TEXT:
            return None
        # A translation into a denser script has fewer characters, but not fewer bytes.
        kept = max(len(after) / len(before), len(after.encode()) / len(before.encode()))
        return Concern("dropsText", f"Removes {1 - kept:.0%} of the text.") if kept < LEAST_KEPT else None

    def _dropped_links(self) -> Concern | None:
        had, has = self._links
        if (fewer := len(had) - len(has)) > 0:
            return Concern("dropsLinks", f"Drops {count(fewer, 'link')}.", examples(sorted(had - has)))
        # Any that went were pointed elsewhere. Within the site, the link check says if they still work.
        was, now = ({m[1]: m[0] for m in map(_OUTSIDE.fullmatch, links) if m} for links in (had, has))
        if altered := sorted(was[address] for address in was.keys() - now.keys()):
            text = f"Drops or alters {count(len(altered), 'outside link')}."
            return Concern("dropsLinks", text, examples(altered))
        return None

    def _lost_numbers(self) -> Concern | None:
        old, new = list(_numbers(self._removed)), list(_numbers(self._added))
        had, has = Counter(value for value, _ in old), Counter(value for value, _ in new)
        lost = [value for value in had - has if not _is_spelled_out(value, self._removed, self._added)]
        gained = [value for value in has - had if not _is_spelled_out(value, self._added, self._removed)]
        if lost and not gained:  # Saying a number once instead of twice loses nothing.
            remaining = {value for value, _ in _numbers(self.after)}
            lost = [value for value in lost if value not in remaining]
        if not lost:
            return None
        written = dict(old + new)
        if len(lost) == len(gained):
            pairs = (f"{written[was]} → {written[now]}" for was, now in zip(lost, gained, strict=True))
            return Concern("numbers", f"Alters {count(len(lost), 'number')}.", examples(pairs))
        deed = "Drops or alters" if gained else "Drops"
        return Concern(
            "numbers", f"{deed} {count(len(lost), 'number')}.", examples(map(written.__getitem__, lost))
        )


def examples(texts: Iterable[str]) -> list[str]:
    return [text[:200] for text in list(dict.fromkeys(texts))[:MAX_EXAMPLES]]


def _addresses(text: str) -> set[str]:
    return {target.address for target in scan("", text, Anchors(), is_markdown=True)}


def _numbers(text: str) -> Iterator[tuple[str, str]]:
    """The value of each, which is the same for 1,500.50 and 1.500,5, and how it is written."""
    for written in _NUMBER.findall(_NOT_PROSE.sub(" ", text)):
        digits = "".join(str(unicodedata.digit(sign, sign)) for sign in written)
        value = _THOUSANDS.sub("", digits).replace(",", ".").replace("−", "-")
        value = (value.rstrip("0").rstrip(".") if value.count(".") == 1 else value).lstrip("0")
        if written != "00":  # As in 9:00.
            yield value or "0", written


def _is_spelled_out(value: str, with_digits: str, without: str) -> bool:
    """A "one" that both texts have does not stand for a 1."""
    words = _SPELLED.get(value)
    return bool(words and len(words.findall(without)) > len(words.findall(with_digits)))
