"""The tags that a page may be given."""

import collections
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from copydesk import Draft

MAX_TAG_LENGTH = 200
MAX_NEW_TAG_LENGTH = 40
PAGES_SURVEYED = 1000
TAGS_OFFERED = 150


@dataclass(frozen=True)
class Vocabulary:
    tags: Sequence[str]
    is_closed: bool
    """Whether every other tag is refused."""

    def within(self, choices: Sequence[str]) -> "Vocabulary":
        """For a field that declares its choices."""
        if not choices:
            return self
        given = set(map(_key, self.tags))
        return Vocabulary([tag for tag in choices if not self.is_closed or _key(tag) in given], True)

    def spelling(self, tag: str) -> str | None:
        """As the vocabulary writes it, so that `Road-Safety` does not join `road safety`. None if refused."""
        tag = " ".join(tag.split())
        for known in self.tags:
            if known == tag or _key(known) == _key(tag):
                return known
        tag = tag.lstrip("#")
        return None if self.is_closed or not 0 < len(tag) <= MAX_NEW_TAG_LENGTH else tag


def tags_in_use(content: Draft, field: str) -> list[str]:
    """The commonest first. On a large site, from an even sample of its pages."""
    paths = list(content.titles())
    pages = map(content.find, paths[:: math.ceil(len(paths) / PAGES_SURVEYED) or 1])
    uses = collections.Counter(tag for page in pages if page for tag in _tags(page.fields.get(field)))
    return distinct(tag for tag, _ in uses.most_common())[:TAGS_OFFERED]


def distinct(tags: Iterable[str], beside: Iterable[Any] = ()) -> list[str]:
    """The first spelling of each, without those that are there already."""
    seen, kept = {_key(str(tag)) for tag in beside} | {""}, []
    for tag in tags:
        if _key(tag) not in seen:
            seen.add(_key(tag))
            kept.append(tag.strip())
    return kept


def _tags(value: Any) -> list[str]:
    listed = value if isinstance(value, list) else []
    return [tag for tag in listed if isinstance(tag, str) and len(tag) <= MAX_TAG_LENGTH]


def _key(tag: str) -> str:
    return " ".join(tag.lstrip("#").casefold().replace("-", " ").replace("_", " ").split())
