"""Putting values into a document. It is gone through once, so a value is never taken for a field."""

import contextlib
import re
from collections.abc import Iterator

from .. import runs
from ..runs import W
from ..word.document import Document
from ..word.markup import Element, drop, find, properties, put, w
from ..word.properties import MAX_CHARACTERS, properties_of, set_properties
from .fields import PLACEHOLDER, Fields, Values, fields_in, flattened, folded
from .repeating import discard, repeat_alone, repeat_objects

_HIDDEN = "\ufdd0"  # Unicode keeps it for a program's own use.
_LABEL_CHARACTERS = 40
_LINE = rf"(?:[^\n:{{]{{1,{_LABEL_CHARACTERS}}}:\s?)?\{{\{{[^{{}}]*\?\s*\}}\}}"
_OPTIONAL_LINE = re.compile(rf"\n{_LINE}$|^{_LINE}(?:\n|\Z)", re.MULTILINE)


def fields_of(document: Document) -> Fields:
    return fields_in(map(runs.text_of, document.everywhere("p")))


@contextlib.contextmanager
def hiding(document: Document, values: Values) -> Iterator[None]:
    """Meanwhile, what these values brought into the document does not look like fields."""
    brought = {match[0] for text in flattened(values).values() for match in PLACEHOLDER.finditer(text)}
    for paragraph in document.everywhere("p") if brought else ():
        _hide(paragraph, brought)
    yield
    for paragraph in document.everywhere("p") if brought else ():
        runs.replace(paragraph, re.compile(_HIDDEN), "{")


def fill(document: Document, values: Values) -> list[str]:
    """Returns the fields that stay, which are highlighted."""
    for paragraph in document.everywhere("p"):
        for odd in re.findall(r"\{[{%].{0,40}", PLACEHOLDER.sub("", runs.text_of(paragraph))):
            document.warn(f"The template's {odd!r} is no field, so it stays as it is.")
    texts = flattened(values)
    lists = {name: items for name, items in values.items() if isinstance(items, list)}
    for name, items in lists.items():
        repeat_objects(document, name, len(items))
    passages = {
        name: re.split(r"\n\s*\n", text)
        for name, text in texts.items()
        if "\n\n" in text and name not in lists
    }
    texts = flattened(passages) | texts
    repeat_alone(document, {name: len(parts) for name, parts in (lists | passages).items()})
    _drop_optional(document, texts)
    left: dict[str, None] = {}
    for paragraph in document.everywhere("p"):
        left |= dict.fromkeys(_fill_paragraph(paragraph, texts))
    if PLACEHOLDER.search(title := properties_of(document).get("title", "")):
        title = PLACEHOLDER.sub(lambda match: texts.get(folded(match[1])) or match[0], title)
        set_properties(document, title=title[:MAX_CHARACTERS])
    return list(left)


def _value(match: re.Match[str], texts: dict[str, str]) -> str | None:
    return texts.get(folded(match[1])) or ("" if match[2] else None)


def _drop_optional(document: Document, texts: dict[str, str]) -> None:
    """An optional field without a value takes its label with it: its row, or a line `Label: {{field?}}`."""

    def are_empty(text: str) -> bool:
        matches = list(PLACEHOLDER.finditer(text))
        return bool(matches) and all(_value(match, texts) == "" for match in matches)

    for row in document.everywhere("tr"):
        text = "".join(map(runs.text_of, row.iter(f"{W}p")))
        if are_empty(text) and len(PLACEHOLDER.sub("", text)) <= _LABEL_CHARACTERS:
            discard(row)
    for paragraph in document.everywhere("p"):
        while runs.replace(paragraph, _OPTIONAL_LINE, lambda line: "" if are_empty(line[0]) else None):
            if not runs.text_of(paragraph) and paragraph.find(f".//{W}r") is None:
                discard(paragraph)


def _fill_paragraph(paragraph: Element, texts: dict[str, str]) -> list[str]:
    left = []
    for match in PLACEHOLDER.finditer(runs.text_of(paragraph)):
        stays = _value(match, texts) is None
        if stays:
            left.append(folded(match[1]))
        for run in runs.isolate(paragraph, *match.span()):
            if stays:
                put(properties(run), w("highlight", val="yellow"))
            else:
                drop(properties(run), "highlight")
    runs.replace(paragraph, PLACEHOLDER, lambda match: _value(match, texts))
    return left


def _hide(paragraph: Element, texts: set[str]) -> None:
    starts = {
        match.start()
        for match in PLACEHOLDER.finditer(runs.text_of(paragraph))
        if match[0] in texts and find(runs.isolate(paragraph, *match.span())[0], "rPr/highlight") is None
    }
    runs.replace(paragraph, re.compile(r"\{"), lambda brace: _HIDDEN if brace.start() in starts else None)
