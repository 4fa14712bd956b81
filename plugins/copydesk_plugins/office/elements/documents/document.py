"""A whole Word document."""

from collections.abc import Iterator
from typing import Any

from ...runs import W
from ...templates.fields import PLACEHOLDER, folded, values_of
from ...templates.filling import fill
from ...word import document as word
from ...word.blank import blank
from ...word.editing.pages import set_margin
from ...word.markup import EMU_IN_TWIP
from ...word.properties import properties_of, set_properties
from ..element import Batch, Element, Properties, Root, Setters
from ..values import as_text
from .holders import Body, Footer, Header, Holder, Note


class Document(Root):
    kind = "document"

    def __init__(self, path: str, data: bytes | None, batch: Batch) -> None:
        self.document = word.Document(path, data or blank(), batch.pictures)
        super().__init__(self.document.main.element, batch)
        self.body = Body(self, self.document.body)
        self.unmended: set[Holder] = set() if data else {self.body}

    @property
    def text_width(self) -> int:
        return word.text_width(self.document.sections[-1]) * EMU_IN_TWIP

    def find_children(self) -> Iterator[Holder]:
        yield self.body
        for part in sorted(self.document.archive.stories, key=lambda each: str(each.partname)):
            if part.element.tag in (f"{W}hdr", f"{W}ftr"):
                yield (Header if part.element.tag == f"{W}hdr" else Footer)(self, part.element)
            notes = part.element.iterchildren(f"{W}footnote", f"{W}endnote")
            yield from (Note(self, each) for each in notes if each.get(f"{W}type", "normal") == "normal")

    def named(self, step: str) -> Element | None:
        return self.body if step.lower() == "body" else None

    def names(self) -> list[str]:
        return ["body"]

    def holder_for(self, kind: str) -> Element:
        return self.body

    def paragraphs(self) -> list[Any]:
        return self.document.everywhere("p")

    def properties(self) -> Properties:
        return dict(properties_of(self.document))

    def setters(self) -> Setters:
        return {
            "title": lambda value: set_properties(self.document, title=as_text(value)),
            "author": lambda value: set_properties(self.document, author=as_text(value)),
            "header": lambda value: set_margin(self.document, "header", as_text(value), ""),
            "footer": lambda value: set_margin(self.document, "footer", as_text(value), ""),
        }

    def fill(self, given: Properties) -> list[str]:
        """As the templates' tools do, which repeat rows for lists. But here an empty text is a value."""
        values = values_of(given)
        self.replace(
            PLACEHOLDER, lambda match: "" if values.get(folded(match[1])) == "" and not match[2] else None
        )
        return fill(self.document, values)

    def saved(self) -> bytes:
        for holder in self.unmended:
            holder.mend()
        data = self.document.saved()
        if self.document.setting("trackRevisions") is not None:
            self.batch.warn("The document tracks changes, but these edits are not tracked.")
        for warning in self.document.warnings:
            self.batch.warn(warning)
        return data
