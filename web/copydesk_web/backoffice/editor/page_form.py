"""The form for a page's fields. It tells what was edited from what only passed through a browser."""

import dataclasses
import itertools
from collections.abc import Iterator
from typing import Any
from urllib.parse import quote, unquote

from flask import request

from copydesk.content.items import DATA, MAX_FIELD_NAME_LENGTH, MEDIA, Item
from copydesk.content.languages import language_tag, languages_of, split_variant
from copydesk.content.types import ContentType
from copydesk.errors import InvalidInput
from copydesk.merging.diff import as_text
from copydesk.values import ABSENT, Fields, is_storable
from copydesk_web.backoffice.editor.slots import SUMMARIES, Slot, Widget, widget_for
from copydesk_web.context import actor, site

NEW_KINDS: dict[Widget, str] = {
    "text": "A line of text",
    "textarea": "Longer text",
    "number": "A number",
    "checkbox": "Yes or no",
    "date": "A date",
    "lines": "A list",
    "json": "Nested data",
}
MAX_ADDED = 200
MAX_VARIANTS = 5000


class PageForm:
    """`page` is as it was at the version that the form was first drawn at."""

    def __init__(self, page: Item, content_type: ContentType, language: str = "") -> None:
        self.page, self.type, self.language = page, content_type, language
        self.refusal = ""
        self.removed = {unquote(each) for each in request.form.getlist("removed")} & page.fields.keys()
        self.added: dict[str, Widget] = {
            unquote(name): kind
            for each in request.form.getlist("added")[:MAX_ADDED]
            for given, _, name in [each.partition(":")]
            for kind in NEW_KINDS
            if kind == given
        }
        self.slots = {name: self.slot(name, page.fields.get(name, ABSENT)) for name in self._names()}

    def slot(self, name: str, value: Any, prefix: str = "field") -> Slot:
        own, language = split_variant(name)
        original = self.page.fields.get(own, ABSENT) if language else ABSENT
        declared = self.type.field_named(name)
        widget = self.added.get(name) or widget_for(name, original if value is ABSENT else value, declared)
        return Slot(
            name=name,
            widget=widget,
            value=value,
            declared=declared,
            prefix=prefix,
            original=as_text(original),
        )

    @property
    def languages(self) -> list[str]:
        typed = (slot.language for slot in self.slots.values() if slot.is_edited)
        return sorted({*self.type.languages, *languages_of(self.page.fields), *typed, self.language} - {""})

    @property
    def faulty(self) -> list[Slot]:
        return [slot for slot in self.slots.values() if slot.errors]

    @property
    def is_edited(self) -> bool:
        return bool(self.added or self.removed) or any(slot.is_edited for slot in self.slots.values())

    def part(self, wanted: str) -> list[Slot]:
        """`head`, `text`, `more`, or `carried` for the edits in other languages."""
        return [slot for slot in self.slots.values() if self._part_of(slot) == wanted]

    def state(self) -> Iterator[tuple[str, str]]:
        """What the next request must be told again."""
        yield from (("added", f"{kind}:{quote(name)}") for name, kind in self.added.items())
        yield from (("removed", quote(name)) for name in sorted(self.removed))

    def edits(self) -> Fields:
        """Text that is no value of its field is left out, and noted as that slot's error."""
        edits: Fields = dict.fromkeys(self.removed, ABSENT)
        for name, slot in self.slots.items():
            if name not in self.removed and (slot.is_edited or name in self.added):
                try:
                    edits[name] = slot.read()
                except InvalidInput as error:
                    slot.errors = [error.message]
        return edits

    def checked(self, edits: Fields) -> Fields:
        for name, fault in site().content.faults(actor(), self.page, edits).items():
            self.slots[name].errors = self.slots[name].errors or [fault]
        if self.faulty:
            raise InvalidInput("Nothing was saved. What you typed is still here.")
        return edits

    def add(self, name: str, kind: str) -> Slot:
        if not (name and len(name) <= MAX_FIELD_NAME_LENGTH and is_storable(name)):
            raise InvalidInput(f"Give the new field a name of up to {MAX_FIELD_NAME_LENGTH} characters.")
        if name in self.page.fields or name in self.added or self.type.field_named(name):
            raise InvalidInput(f"The page already has a field {name!r}.")
        if len(self.added) >= MAX_ADDED:
            raise InvalidInput(f"One save can add {MAX_ADDED} fields. Save, then add more.")
        self.added[name] = next((each for each in NEW_KINDS if each == kind), "text")
        self.slots[name] = self.slot(name, ABSENT)
        return self.slots[name]

    def toggle_removal(self, name: str) -> None:
        if self.added.pop(name, None):
            del self.slots[name]
        elif name in self.page.fields:
            self.removed ^= {name}

    def can_remove(self, slot: Slot) -> bool:
        is_there = slot.value is not ABSENT or slot.name in self.added
        return is_there and slot.name != "body" and (slot.declared is None or bool(slot.language))

    def _names(self) -> list[str]:
        is_free = self.type.allows_other_fields and not self.type.fields
        usual = ["title", "description"] if is_free and self.page.type != DATA else []
        declared = [each.name for each in self.type.fields]
        own = list(dict.fromkeys([*usual, *declared, *self.page.fields, *self.added, "body"]))
        sent = (unquote(key.removeprefix("field:")) for key in request.form if key.startswith("field:"))
        translated = (f"{name}@{self.language}" for name in own if self.language and self._varies(name))
        order = {name: number for number, name in enumerate(own)}
        carried = (name for name in sent if name not in order and split_variant(name)[0] in order)
        variants = [*translated, *itertools.islice(carried, MAX_VARIANTS)]
        return sorted({*own, *variants}, key=lambda n: (order.get(split_variant(n)[0], len(order)), n))

    def _varies(self, name: str) -> bool:
        if declared := self.type.field_named(name):
            return declared.varies_by_language and name == declared.name
        return not split_variant(name)[1] and isinstance(self.page.fields.get(name, ""), str)

    def _part_of(self, slot: Slot) -> str | None:
        own = split_variant(slot.name)[0]
        if slot.language != self.language and not slot.errors and slot.name not in self.added:
            return "carried" if slot.is_edited else None
        if own == "body" and self.page.type in (MEDIA, DATA) and not slot.text and not slot.is_edited:
            return None
        if own == "body" or slot.widget == "writer":
            return "text"
        return "head" if slot.declared or own in ("title", *SUMMARIES) else "more"


def form_for(page: Item, language: str = "") -> PageForm:
    """On the version that a sent form names."""
    if request.method == "POST":
        base = site().content.version(actor(), page.id, request.form.get("version", 0, int))
        page = dataclasses.replace(page, version=base.version, path=base.path, fields=base.fields)
    return PageForm(page, site().content.schema(page.type).type, language and language_tag(language))
