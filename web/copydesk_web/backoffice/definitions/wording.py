"""Values and differences in words, with names in place of ids."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from copydesk.definitions.comparison import Difference
from copydesk.definitions.definition import Document
from copydesk.definitions.references import as_id
from copydesk_web.backoffice.definitions.look import Hints, Look
from copydesk_web.backoffice.forms import Hint
from copydesk_web.backoffice.forms.controls import label_of
from copydesk_web.backoffice.forms.options import definition_options
from copydesk_web.context import actor, site

_ID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_UNSPOKEN = ("config", "settings", "$type")


@dataclass(frozen=True)
class Change:
    label: str
    before: str
    after: str


@dataclass(frozen=True)
class Row:
    document: Document
    cells: list[str]


def changes(hints: Hints, found: Iterable[Difference]) -> list[Change]:
    found = list(found)
    names = names_in(found) | {each.value: each.label for each in definition_options("group")}
    words = _Words(hints, names)
    return [
        Change(
            words.trail(each.path),
            words.text(each.path, each.old_value),
            words.text(each.path, each.new_value),
        )
        for each in found
    ]


def names_in(value: Any) -> dict[str, str]:
    """Of the definitions whose ids are anywhere in a value."""
    return site().definitions.survey.names(actor(), set(map(UUID, _ID.findall(repr(value)))))


def rows(look: Look, documents: Sequence[Document]) -> list[Row]:
    texts = [[str(column(each) or "") for column in look.columns.values()] for each in documents]
    names = names_in(texts)
    return [
        Row(document, [names.get(text, "") if as_id(text) else text for text in cells])
        for document, cells in zip(documents, texts, strict=True)
    ]


@dataclass(frozen=True)
class _Words:
    hints: Hints
    names: dict[str, str]

    def trail(self, path: str) -> str:
        keys = path.split(".")
        spoken = [n for n, key in enumerate(keys, 1) if key not in _UNSPOKEN] or [len(keys)]
        return " / ".join(self._label(".".join(keys[:n])) for n in spoken)

    def text(self, path: str, value: Any) -> str:
        return "\n".join(self._lines(path, value))

    def _hint(self, path: str) -> Hint:
        return self.hints.get(_ID.sub("*.value", path), Hint())

    def _label(self, path: str) -> str:
        key = path.rpartition(".")[2]
        return self.names.get(key) or (None if as_id(key) else self._hint(path).label) or label_of(key)

    def _lines(self, path: str, value: Any) -> Iterator[str]:
        if isinstance(value, dict):
            for key, part in value.items():
                text = self.text(f"{path}.{key}", part)
                if text and key not in ("id", "$type"):
                    indented = f"\n{text}".replace("\n", "\n    ") if "\n" in text else f" {text}"
                    yield f"{self._label(f'{path}.{key}')}:{indented}"
        elif isinstance(value, list) and any(isinstance(each, dict) for each in value):
            yield "\n\n".join(self.text(f"{path}.*", each) or "Any" for each in value)
        elif isinstance(value, list):
            yield ", ".join(self.text(path, each) for each in value)
        elif isinstance(value, bool):
            yield "Yes" if value else "No"
        elif value is not None:
            labels = {option.value: option.label for option in self._hint(path).options or ()}
            yield (labels | self.names).get(str(value), str(value))
