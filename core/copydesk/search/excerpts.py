"""Choosing the passage of an item that answers a query, and the part of it to show."""

from collections.abc import Iterator, Sequence

from copydesk.search.chunks import halves
from copydesk.search.keywords import words_in
from copydesk.search.sections import Section

PASSAGE_LENGTH = 1500
EXCERPT_LENGTH = 200
_LEAD_LENGTH = 50


class Matcher:
    def __init__(self, words: Sequence[str]) -> None:
        # The index knows inflections. Here, a shared beginning is close enough.
        self._stems = {f" {word[: max(4, len(word) - 3)]}" + " " * (len(word) < 3) for word in words}

    def best_passage(self, sections: Sequence[Section], nearest: Section | None) -> Section:
        """The one with most of the words or, among equals, the nearest in meaning."""
        most = len(self._stems)
        best, held = nearest, self._held_by(nearest) if nearest else -1
        for section in sections:
            for text in _passages(section.text):
                if held == most:
                    break
                passage = Section(section.title, section.heading, text)
                if (own := self._held_by(passage)) > held:
                    best, held = passage, own
        return best or Section("", "", "")

    def excerpt(self, passage: str) -> str:
        paragraphs = passage.split("\n\n")
        best = max(paragraphs, key=self._count)
        text = " ".join((best if self._count(best) else passage).split())
        if len(text) <= EXCERPT_LENGTH:
            return text
        starts = range(0, len(text), _LEAD_LENGTH)
        start = max(starts, key=lambda at: self._count(text[at : at + EXCERPT_LENGTH - _LEAD_LENGTH]))
        if start:
            start = text.rfind(" ", start - _LEAD_LENGTH // 2, start + 1) + 1 or start
        shown = text[start : start + EXCERPT_LENGTH]
        if start + EXCERPT_LENGTH < len(text):
            shown = f"{shown[: shown.rfind(' ', -_LEAD_LENGTH // 2)]}…"
        return f"… {shown}" if start else shown

    def _held_by(self, passage: Section) -> int:
        return self._count(f"{passage.heading}\n{passage.text}")

    def _count(self, text: str) -> int:
        folded = f" {' '.join(words_in(text))} "
        return sum(stem in folded for stem in self._stems)


def _passages(text: str) -> Iterator[str]:
    if len(text) <= PASSAGE_LENGTH:
        yield text
    else:
        for half in halves(text):
            yield from _passages(half)
