"""Taking a page's fields through a model, section by section."""

from collections import defaultdict, deque
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from copydesk import ModelError, Step
from copydesk_plugins.rewrite.document import Document, Prose, documents_of
from copydesk_plugins.rewrite.fields import Field
from copydesk_plugins.rewrite.replies import Fault, Overtaxed, read_reply
from copydesk_plugins.rewrite.scripts import joined
from copydesk_plugins.rewrite.sections import Line, take_section
from copydesk_plugins.rewrite.task import Task, reads_singly

SMALLEST_SECTION = 40
SMALL_WINDOW = 8192
SPARE_TOKENS = 150
"""For the chat template, and for the fault that a second try names."""


@dataclass(frozen=True)
class FailedSection:
    place: str
    fault: str


class Rewriter:
    def __init__(self, step: Step, task: Task, fields: list[Field]) -> None:
        self.documents = documents_of(fields)
        self.parts = [part for document in self.documents for part in document.parts]
        self._step = step
        self._model = step.model
        self._task = task

    def failures(self) -> Iterator[FailedSection]:
        """Does the work, and yields each section that stays as it was."""
        waiting, texts = _lines_of(self.parts), defaultdict[Prose, list[str]](list)
        room = self._room() if waiting else 0
        singly = bool(waiting) and reads_singly(self._model.window)
        while waiting:
            section = take_section(waiting, room, self._model.count_tokens, singly=singly)
            size = self._model.count_tokens(_text_of(section))
            try:
                new = self._rewritten(section, size, may_shrink=min(room, size) > SMALLEST_SECTION)
            except Fault as fault:
                new = [line.text.strip() for line in section]
                yield FailedSection(self._place(section), f"The model's reply {fault}.")
            if new is None:
                room = max(min(room, size) // 2, SMALLEST_SECTION)
                waiting.extendleft(reversed(section))
                continue
            for line, text in zip(section, new, strict=True):
                texts[line.prose].append(text if text != line.text.strip() else line.text)
        for prose, parts in texts.items():
            prose.new = (
                prose.shown if "".join(parts) == prose.shown else joined([part.strip() for part in parts])
            )

    def values(self, linked: Collection[str] = ()) -> dict[str, str]:
        """Each field's new text. `linked` are the anchors that other pages lead to."""
        values = {}
        for document in self.documents:
            values[document.field.name], notes = document.written(linked)
            for note in notes:
                self._step.note(note)
        return values

    def _room(self) -> int:
        """The tokens of a section, such that it fits the window with the instructions and its reply."""
        task, window = self._task, self._model.window
        if not window:
            return task.section_tokens
        around = sum(self._model.count_tokens(each.text) for each in task.messages("<1>\n<2/>"))
        free = window - around - SPARE_TOKENS
        # Up to half of the window is set aside for the reply, whatever is asked for.
        room = min(free // (1 + task.token_growth), window // 2 // task.token_growth, free - window // 2)
        if room < SMALLEST_SECTION:
            raise ModelError(
                f"The instructions leave no room for the page in the model's window of {window:,} tokens."
                " Shorten them, or raise contextWindow in the profile.",
                code="too_long",
            )
        return min(task.section_tokens, room)

    def _rewritten(self, section: list[Line], size: int, *, may_shrink: bool) -> list[str] | None:
        """None if the model ran out of tokens or merged lines, which a smaller section can mend."""
        try:
            return self._attempt(section, size, "")
        except Fault as fault:
            if may_shrink and isinstance(fault, Overtaxed):
                return None
            return self._attempt(section, size, str(fault))

    def _attempt(self, section: list[Line], size: int, fault: str) -> list[str]:
        model, text = self._model, _text_of(section)
        # A large window may belong to a model that thinks first, and needs its tokens for that.
        limit = size * self._task.token_growth + 32 if model.window and model.window <= SMALL_WINDOW else None
        model.input_was_cut = False
        try:
            reply = model.chat(self._task.messages(text, fault), max_tokens=limit, temperature=0)
        except ModelError as error:
            if error.code == "truncated":
                raise Overtaxed("was cut off") from error
            raise
        if model.input_was_cut:
            raise Fault("was to a text that a guardrail or the model's window had shortened")
        texts = read_reply(reply.text, section, self._task.lengths)
        for line, new in zip(section, texts, strict=True):
            if found := next(filter(None, (doubt(line.text, new) for doubt in self._task.doubts)), None):
                raise Fault(f"{found} in the line that begins “{line.text[:40].strip()}”")
        return texts

    def _place(self, section: list[Line]) -> str:
        places = []
        for document in self.parts:
            if own := [line.prose.passage for line in section if line.prose.field is document.field]:
                first, last = document.line_at(own[0].start), document.line_at(own[-1].end - 1)
                lines = f"line {first}" if first == last else f"lines {first} to {last}"
                places.append(document.field.name + f" ({lines})" * ("\n" in document.field.text))
        return ", ".join(dict.fromkeys(places))


def _lines_of(documents: list[Document]) -> deque[Line]:
    return deque(Line(prose, prose.lead, prose.shown) for document in documents for prose in document.prose)


def _text_of(section: list[Line]) -> str:
    return "\n\n".join(str(line).strip() for line in section)
