"""The template tags that stand for an address: Liquid's, Nunjucks's, Jinja's and Hugo's."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from typing import NamedTuple

from copydesk.links.masking import between
from copydesk.links.targets import MAX_TARGET_LENGTH, Form

FILLER = "\x00"
"""No page can hold it."""

_TAG = re.compile("|".join([between(r"\{%", r"%\}"), between(r"\{\{", r"\}\}"), between(r"<\?", r"\?>")]))
_QUOTED = r"""(?P<quote>["'`])(?P<address>[^"'`]*+)(?P=quote)"""
_FILTERS = r"relative_url|absolute_url|url|htmlBaseUrl|inputPathToUrl|(?:pre|ap)pend:\s*+site\.\w*url"
_SPELLINGS: list[tuple[Form, str]] = [
    ("rooted", rf"% (?:page|link) {_QUOTED} %"),
    ("rooted", r"% link (?P<address>[^{}%\"']+?) %"),
    ("post", r"% post_url (?P<address>[^\s{}%]++) %"),
    ("url", rf"\{{ {_QUOTED} \| url \}}"),
    ("rooted", rf"\{{ {_QUOTED}(?: \| (?:{_FILTERS})\b)++ \}}"),
    ("rooted", r"\{ (?:[\w.]*(?i:base_?url)|site\.(?:github\.)?url)(?P<address>) \}"),
    ("ref", rf"\{{[<%] (?:rel)?ref (?:path=)?{_QUOTED}[^{{}}]*\}}"),
    ("ref", r"\{[<%] (?:rel)?ref (?P<address>[^\s{}\"'=>%]++) [>%]\}"),
    ("computed", r"(?:%|\{[<%]) (?:page|link|post_url|ref|relref)\s(?P<address>)[\s\S]*"),
]
# A space stands for any white space, with the hyphen that trims it.
_MEANINGS = [(form, re.compile(r"\{" + each.replace(" ", r"-?\s*+-?") + r"\}")) for form, each in _SPELLINGS]


class _Tag(NamedTuple):
    start: int
    end: int
    form: Form | None
    """None if it says nothing of an address."""
    address: str


class Tags:
    """`text` has each one filled in, so that it reads as part of one word."""

    def __init__(self, text: str) -> None:
        self._tags = [_Tag(*found.span(), *_meaning(found[0])) for found in _TAG.finditer(text)]
        self._starts = [tag.start for tag in self._tags]
        self._used: set[_Tag] = set()
        self._source = text
        self.text = _TAG.sub(lambda found: FILLER * len(found[0]), text)

    def read(self, start: int, end: int) -> tuple[Form, str]:
        """What a link's destination comes to."""
        tags = self._tags[bisect_left(self._starts, start) : bisect_left(self._starts, end)]
        self._used.update(tags)
        form: Form = "url"
        address, position = "", start
        for tag in tags:
            if tag.form is None or address or tag.start > position:
                return "computed", ""
            form, address, position = tag.form, tag.address, tag.end
        return form, address + self._source[position:end]

    def unread(self) -> Iterator[tuple[int, int]]:
        """The links that are in no destination, such as those handed to another tag's contents."""
        for tag in self._tags:
            if (tag.address or tag.form == "computed") and tag not in self._used:
                yield tag.start, tag.end


def _meaning(tag: str) -> tuple[Form | None, str]:
    if len(tag) <= MAX_TARGET_LENGTH:
        tag = " ".join(tag.replace("\n>", "\n").split())  # It may be wrapped, in a quotation too.
        for form, pattern in _MEANINGS:
            if found := pattern.fullmatch(tag):
                return form, found["address"]
    return None, ""
