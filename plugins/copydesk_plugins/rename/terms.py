"""Renames a term in a page's prose, and lists the places where it was not safe to."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from copydesk import InvalidInput, Markup

from .addresses import address_around, links_to_headings
from .identifiers import is_identifier
from .words import Term, is_whole_word

MAX_TERM_LENGTH = 200
_EXCERPT_MARGIN = 40


@dataclass(frozen=True)
class LeftAlone:
    """A place that was not renamed. `line` counts from 1 within the field's text."""

    field: str
    line: int
    reason: str
    excerpt: str


@dataclass(frozen=True)
class Renaming:
    """`changed` holds the new value of each field that changes, and `count` the places renamed."""

    changed: dict[str, Any]
    count: int
    left_alone: list[LeftAlone]


def rename_fields(fields: Mapping[str, Any], old: str, new: str) -> Renaming:
    """Replace `old` with `new` wherever it stands as whole words in prose. `fields` is not modified."""
    renamer = _Renamer(_term(old, "old"), _term(new, "new"))
    changed = {}
    for name, value in fields.items():
        count_before = renamer.count
        renamed = renamer.rename_value(value, (name,))
        if renamer.count > count_before:
            changed[name] = renamed
    return Renaming(changed, renamer.count, renamer.left_alone)


def _term(name: str, which: str) -> Term:
    if not name.strip():
        raise InvalidInput(f"The {which} name is blank. Give a word or a phrase.")
    if len(name) > MAX_TERM_LENGTH:
        raise InvalidInput(f"The {which} name is longer than {MAX_TERM_LENGTH} characters. Shorten it.")
    return Term(name)


class _Renamer:
    def __init__(self, old: Term, new: Term) -> None:
        if old.words == new.words:
            raise InvalidInput(f"The old and the new name are both {str(old)!r}. Change one.")
        self._old = old
        self._new = new
        self.count = 0
        self.left_alone: list[LeftAlone] = []

    def rename_value(self, value: Any, keys: tuple[str, ...]) -> Any:
        """`keys` lead to the value, starting with its field's name."""
        match value:
            case str():
                return self._rename_text(value, keys)
            case list():
                return [self.rename_value(item, keys) for item in value]
            case dict():
                self.left_alone += [
                    LeftAlone(keys[0], 1, "key of a map", key) for key in value for _ in self._old.find(key)
                ]
                return {key: self.rename_value(item, (*keys, key)) for key, item in value.items()}
        return value

    def _rename_text(self, text: str, keys: tuple[str, ...]) -> str:
        found = list(self._old.find(text))
        links = links_to_headings(text, self._old.slug) if self._old.slug != self._new.slug else []
        if not found and not links:
            return text

        markup = Markup(text)
        reasons = self._reasons_to_keep(text, keys, markup)
        left = [(link, "link to a heading whose anchor may change") for link in links]
        pieces = []
        copied = 0
        for place in found:
            marked = next(filter(None, reasons[place.start() : place.end()]), None)
            if reason := marked or _objection(place, markup):
                left.append((place, reason))
            else:
                start, replacement = self._new.replacing(place, earliest=copied)
                pieces += [text[copied:start], replacement]
                copied = place.end()
                self.count += 1

        self.left_alone += [
            LeftAlone(keys[0], markup.line_at(place.start()), reason, _excerpt(place))
            for place, reason in sorted(left, key=lambda entry: entry[0].start())
        ]
        return "".join(pieces) + text[copied:]

    def _reasons_to_keep(self, text: str, keys: tuple[str, ...], markup: Markup) -> list[str | None]:
        """For each character of the text, why it must stay as it is, if it must."""
        if is_identifier(keys, text):
            return ["identifier field"] * len(text)
        spans = markup.spans()
        if any(self._old.find(str(self._new))):
            renamed = filter(is_whole_word, self._new.find(text))
            spans += [(*place.span(), "already the new name") for place in renamed]
        reasons: list[str | None] = [None] * len(text)
        for start, end, reason in reversed(spans):
            reasons[start:end] = [reason] * (end - start)
        return reasons


def _objection(place: re.Match[str], markup: Markup) -> str | None:
    if place.end() > markup.end_of_block(place.start()):
        return "split between two blocks"
    if not is_whole_word(place):
        return "part of a longer word"
    return address_around(place)


def _excerpt(place: re.Match[str]) -> str:
    start, end = place.span()
    before = place.string[max(start - _EXCERPT_MARGIN, 0) : start].rpartition("\n")[2]
    after = place.string[end : end + _EXCERPT_MARGIN].partition("\n")[0]
    return " ".join((before + place[0] + after).split())
