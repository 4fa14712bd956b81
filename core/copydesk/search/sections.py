"""An item as it is searched: plain text under headings, in each of its languages."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from copydesk.content.items import Item, texts_in
from copydesk.content.languages import split_variant
from copydesk.content.reach import KNOWLEDGE
from copydesk.search.markup import as_written, outline, plain

_LONGEST_HEADING = 200
_MARKDOWN = (".md", ".markdown", ".mdx")
_PROSE = re.compile(r"[^\W\d_]\W? [^\W\d_]|[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff]")


@dataclass(frozen=True)
class Section:
    title: str
    heading: str
    """The headings above the text, outermost first."""
    text: str
    is_prose: bool = True
    """Dates, addresses and the names of layouts are found by keywords, and would only blur a vector."""

    @property
    def trail(self) -> str:
        return " > ".join(filter(None, (self.title, self.heading)))


def searched(item: Item, file_text: str) -> tuple[Mapping[str, Any], str]:
    """Its fields and its file's text. In a converted document, what looks like markup is text."""
    name = item.file.name if item.file else item.fields.get("file") if item.space == KNOWLEDGE else None
    if not isinstance(name, str) or name.lower().endswith(_MARKDOWN):
        return item.fields, file_text
    if item.file:
        return item.fields, as_written(file_text)
    return {key: as_written(v) if isinstance(v, str) else v for key, v in item.fields.items()}, ""


def sections_of(item: Item, file_text: str = "") -> list[Section]:
    """An item with nothing but a title has one section, without text."""
    written, file_text = searched(item, file_text)
    languages: dict[str | None, dict[str, Any]] = {None: {}}
    for name, value in written.items():
        own_name, language = split_variant(name)
        languages.setdefault(language, {})[own_name] = value
    title = _title(written)
    sections = list(_under_headings(title, file_text))
    for fields in languages.values():
        own_title = _title(fields) or title
        sections += _of_fields(own_title, fields)
        if own_title and not any(each.title == own_title and each.is_prose for each in sections):
            sections.append(Section(own_title, "", ""))
    return sections


def _title(fields: Mapping[str, Any]) -> str:
    return " ".join(" ".join(map(plain, texts_in(fields.get("title")))).split())


def _of_fields(title: str, fields: Mapping[str, Any]) -> list[Section]:
    sections = [each for body in texts_in(fields.get("body")) for each in _under_headings(title, body)]
    prose: list[str] = []
    labels: list[str] = []
    for text in texts_in([value for name, value in fields.items() if name not in ("title", "body")]):
        if "\n#" in text or "<h" in text or text.startswith("# "):
            sections += _under_headings(title, text)
        elif text := plain(text):
            (prose if _PROSE.search(text) else labels).append(text)
    if prose:
        sections.append(Section(title, "", "\n\n".join(prose)))
    if labels:  # They are all that a row of a catalogue may have.
        sections.append(Section(title, "", ", ".join(labels), is_prose=not sections))
    return sections


def _under_headings(title: str, source: str) -> Iterator[Section]:
    parts = list(outline(source)) if source else []
    above: dict[int, str] = {}
    for number, (level, heading, text) in enumerate(parts, 1):
        if len(heading) > _LONGEST_HEADING:
            heading, text = "", f"{heading}\n\n{text}".strip()
        above = {outer: words for outer, words in above.items() if outer < level} | {level: heading}
        leads_on = number < len(parts) and parts[number][0] > level
        if text or (heading and not leads_on):
            yield Section(title, " > ".join(each for each in above.values() if each and each != title), text)
