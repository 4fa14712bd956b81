"""A field's text as passages that a model can rewrite, and the way back."""

import itertools
import re
from bisect import bisect_left
from collections.abc import Collection, Iterator

from copydesk import Markup
from copydesk_plugins.rewrite.anchors import Anchors
from copydesk_plugins.rewrite.fields import Field, Syntax
from copydesk_plugins.rewrite.labels import labels_in, relabelled
from copydesk_plugins.rewrite.marks import find_marks
from copydesk_plugins.rewrite.passages import Layout, Passage
from copydesk_plugins.rewrite.placeholders import LETTER, Masking
from copydesk_plugins.rewrite.scripts import joined
from copydesk_plugins.rewrite.task import PLACEHOLDER
from copydesk_plugins.rewrite.wrapping import OldLine, Wrapper

_ENCLOSED = re.compile(r"(<(\d+)> ?)(.*?)( ?</\2>)")
_OPENS_BLOCK = re.compile(r"\d{1,9}(?=[.)](?:\s|$))|(?=(?:[-+*]|#{1,6})\s|>|~~~)")


class Prose:
    """One passage. A model is `shown` it on one line, and `new` is what shall stand there."""

    def __init__(self, field: Field, passage: Passage, masking: Masking) -> None:
        self.field = field
        self.passage = passage
        self.masking = masking
        self.lead = "# " if field.is_title else passage.lead
        self.source = field.text[passage.start : passage.end]
        self._old = list(self._old_lines())
        self._head = self._tail = ""
        self.shown = re.sub(r"[^\S\xa0\u202f\u3000]+", " ", joined([line.masked for line in self._old]))
        # What encloses all of it needs no placeholder that a model could lose.
        while enclosed := _ENCLOSED.fullmatch(self.shown):
            self._head, self.shown, self._tail = (
                self._head + enclosed[1],
                enclosed[3],
                enclosed[4] + self._tail,
            )
        self.new = self.shown
        if field.syntax == "html":
            bare = "".join(PLACEHOLDER.split(self.shown)[::2])
            escapes = {"&": "&amp;", "<": "&lt;"}.items()
            masking.spellings |= {character: entity for character, entity in escapes if character not in bare}

    @property
    def is_changed(self) -> bool:
        return self.new.split() != self.shown.split()

    def written(self, newline: str) -> str:
        passage, whole = self.passage, self._head + self.new + self._tail
        line_start = self._old[1].before if len(self._old) > 1 else newline + passage.indent
        text = Wrapper(self._old, whole, self.masking.restorer(whole), line_start).text(
            passage.column, passage.width
        )
        is_exposed = (
            self.field.syntax == "markdown" and passage.may_wrap and not _OPENS_BLOCK.match(self.source)
        )
        if is_exposed and (opener := _OPENS_BLOCK.match(text)):  # As in "1. Januar".
            return f"{opener[0]}\\{text[opener.end() :]}"
        return text

    def _old_lines(self) -> Iterator[OldLine]:
        text, lines, before = self.field.text, self.passage.lines, ""
        for (start, end), (following, _) in zip(lines, [*lines[1:], (0, 0)], strict=True):
            gap = text[end:following]
            line_start = gap.lstrip(" \t")
            yield OldLine(
                before, text[start:end], self.masking.masked(start, end), gap.removesuffix(line_start)
            )
            before = line_start


class Document:
    def __init__(self, field: Field, numbers: Iterator[int], *, is_label: bool = False) -> None:
        text, is_markdown = field.text, field.syntax != "html"
        markup = Markup(text, is_markdown=is_markdown)
        marks = find_marks(text, markup, is_markdown=is_markdown)
        layout = Layout(text, markup, marks, field.syntax)
        self.field = field
        self.line_at = markup.line_at
        self.prose: list[Prose] = []
        for passage in layout.passages():
            start, end = passage.start, passage.end
            own = marks[bisect_left(marks, (start,)) : bisect_left(marks, (end,))]
            prose = Prose(field, passage, Masking(text, layout.view, start, end, own, numbers))
            if LETTER.search(prose.shown):
                self.prose.append(prose)
        syntax: Syntax = "text" if is_markdown else "html"
        self._labels = {
            label: Document(Field(f"a label in {field.name}", label, syntax), numbers, is_label=True)
            for label in ([] if is_label else labels_in(field))
        }

    @property
    def parts(self) -> list["Document"]:
        return [self, *self._labels.values()]

    @property
    def has_new_headings(self) -> bool:
        return any(prose.is_changed and prose.passage.lead.startswith("#") for prose in self.prose)

    def written(self, linked: Collection[str] = ()) -> tuple[str, list[str]]:
        """The text with its new words, and the notes on it. Other pages lead to the anchors in `linked`."""
        text = self.field.text
        newline = "\r\n" if "\r\n" in text else "\n"
        anchors, pieces, copied = Anchors(self.field, linked), [], 0
        for prose in self.prose:
            new = prose.written(newline) if prose.is_changed else prose.source
            if prose.passage.lead.startswith("#"):
                new = anchors.kept(prose.source, new)
            pieces += [text[copied : prose.passage.start], new]
            copied = prose.passage.end
        text = "".join(pieces) + text[copied:]
        if labels := {old: label.written()[0] for old, label in self._labels.items()}:
            text = relabelled(text, self.field, labels)
        return text, anchors.notes


def documents_of(fields: list[Field]) -> list[Document]:
    numbers = itertools.count(1)
    return [Document(field, numbers) for field in fields]
