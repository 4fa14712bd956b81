"""Cutting sections into passages that fit a model's window."""

import functools
import hashlib
import re
import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from copydesk.search.sections import Section

Counter = Callable[[Sequence[str]], list[int]]

# No prose has this many characters to a token, but a tokenizer may make one of an endless word.
_MOST_CHARACTERS_A_TOKEN = 10
_BREAKS = [
    re.compile(pattern)
    for pattern in (r"\n\n", r"[.!?][\"'”’)]?\s|[。！？।]", r"\n", r"[,;:]\s|[、，；]", r"\s", r"\W")
]


@dataclass(frozen=True)
class Chunk:
    section: Section
    lead: str
    """As much of the section's title and headings as the model is shown."""
    text: str

    @property
    def embedded(self) -> str:
        return f"{self.lead}\n{self.text}".strip()

    @functools.cached_property
    def key(self) -> str:
        return hashlib.blake2b(self.embedded.encode(), digest_size=12).hexdigest()


def chunks_of(sections: Sequence[Section], window: int, count: Counter) -> list[Chunk]:
    """In order, and each text once."""
    sections = [section for section in sections if section.is_prose]
    leads = _leads({section.trail for section in sections}, window // 3, count)
    chunks = [Chunk(section, leads[section.trail], section.text) for section in sections]
    fitting: set[str] = set()
    while unsure := list({chunk.embedded for chunk in chunks if len(chunk.text) > 1} - fitting):
        fitting |= _fitting(unsure, window, count)
        chunks = [
            part for chunk in chunks for part in ([chunk] if chunk.embedded in fitting else _parts(chunk))
        ]
    return list({chunk.key: chunk for chunk in chunks if chunk.embedded}.values())


def halves(text: str) -> list[str]:
    """Cut at the strongest break near the middle.

    The words that follow choose among equal breaks, so an edit elsewhere seldom moves the cut.
    """
    start, end, cut = len(text) // 3, len(text) * 2 // 3, len(text) // 2
    for pattern in _BREAKS:
        if places := [found.end() for found in pattern.finditer(text, start, end)]:
            cut = min(
                places, key=lambda at: (zlib.crc32(text[at : at + 24].encode()), abs(2 * at - len(text)))
            )
            break
    return [half for half in (text[:cut].strip(), text[cut:].strip()) if half]


def _parts(chunk: Chunk) -> list[Chunk]:
    if len(chunk.text) <= 1:
        return [chunk]
    return [Chunk(chunk.section, chunk.lead, half) for half in halves(chunk.text)]


def _fitting(texts: Sequence[str], tokens: int, count: Counter) -> set[str]:
    texts = [text for text in texts if len(text) <= tokens * _MOST_CHARACTERS_A_TOKEN]
    return {text for text, size in zip(texts, count(texts) if texts else [], strict=True) if size <= tokens}


def _leads(trails: set[str], tokens: int, count: Counter) -> dict[str, str]:
    """A long trail loses its middle: the title and the nearest heading say most."""
    leads, unsure = {trail: trail for trail in trails}, trails - {""}
    while unsure:
        fitting = _fitting([leads[trail] for trail in unsure], tokens, count)
        for trail in (unsure := {trail for trail in unsure if leads[trail] not in fitting}):
            kept = len(leads[trail]) // 3 - 1
            leads[trail] = f"{trail[:kept]} {trail[-kept:]}" if kept > 0 else ""
        unsure = {trail for trail in unsure if leads[trail]}
    return leads
