"""Putting placeholders where a passage has marks, and the marks back.

`<1>` and `</1>` enclose the text of a link or an element, and `<2/>` stands alone. Models know this form
from localisation files, and it has no letters to translate.
"""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence

from copydesk import unescape_html
from copydesk_plugins.rewrite.marks import ENTITY, TAG, Mark, Role
from copydesk_plugins.rewrite.task import PLACEHOLDER

LETTER = re.compile(r"[^\W\d_]")
_LOOSE_PLACEHOLDER = re.compile(r"<(/?)(\d+) ?/?>(</\2>)?")
_EMPTY_TAG = re.compile(r"<(?i:img|input|wbr)\b|.*/>\Z", re.DOTALL)
_IN_ORDER = (Role.CONTROL, Role.TAG, Role.LINK_END)
_BRACKET = re.compile(r"!?\[|\]")
# A model cannot keep the apostrophe of "don&#8217;t" in a translation, so it is shown these as characters.
_SPELLING = re.compile(r"[^\W\d_]|[‘’“”„«»'\"]")


class Masking:
    """The placeholders of one passage. `numbers` gives each one that no other passage has."""

    def __init__(
        self, text: str, view: str, start: int, end: int, marks: Sequence[Mark], numbers: Iterator[int]
    ) -> None:
        self.originals: dict[str, str] = {}
        self.ordered: set[str] = set()
        """Those that must keep their order among themselves."""
        self.spellings: dict[str, str] = {}
        """The entity with which the passage writes a character."""
        self._text = text
        self._addresses: set[str] = set()
        self._labels: dict[str, str] = {}
        self._places: list[tuple[int, int, str]] = []
        self._mask(view, _with_brackets(view, start, end, marks), numbers)

    def masked(self, start: int, end: int) -> str:
        pieces = []
        for place in self._places[bisect_left(self._places, (start,)) : bisect_left(self._places, (end,))]:
            pieces += [self._text[start : place[0]], place[2]]
            start = place[1]
        return "".join(pieces) + self._text[start:end]

    def tidied(self, reply: str) -> str:
        """With the slips mended that leave no doubt, such as `<2>` for `<2/>`."""

        def mend(found: re.Match[str]) -> str:
            alone = f"<{found[2]}/>"
            if alone not in self.originals or found[1]:
                return found[0]
            # A word that touched an address would become part of it.
            before, after = reply[found.start() - 1 : found.start()], reply[found.end() : found.end() + 1]
            is_address = alone in self._addresses
            return " " * (is_address and before.isalnum()) + alone + " " * (is_address and after.isalnum())

        reply = re.sub(ENTITY, lambda entity: unescape_html(entity[0]), reply)
        return _LOOSE_PLACEHOLDER.sub(mend, reply)

    def restorer(self, whole: str) -> Callable[[str], str]:
        """What unmasks any part of the passage's new text."""
        originals = self.originals | {
            closer: f"][{label}]"  # The link's text no longer names its definition.
            for closer, label in self._labels.items()
            if f"{closer.replace('/', '')}{label}{closer}" not in whole
        }
        spellings = str.maketrans(self.spellings)
        return lambda part: "".join(
            originals.get(piece) or piece.translate(spellings) for piece in PLACEHOLDER.split(part)
        )

    def _mask(self, view: str, marks: list[Mark], numbers: Iterator[int]) -> None:
        closers, covered = _closers(self._text, marks), 0
        closing = set(closers.values())
        for mark in marks:
            if mark.start < covered or mark in closing:
                continue
            start, end, role = mark
            if role is Role.ENTITY and (character := _spelled(self._text, start, end)):
                self.spellings[character] = self._text[start:end]
                self._places.append((start, end, character))
                continue
            number, closer = next(numbers), closers.get(mark)
            if role is Role.LABEL:
                label_end = self._text.rindex("]", start, end - 2 * self._text.endswith("[]", start, end))
                self._labels[f"</{number}>"] = self._text[start + 1 : label_end]
                self._place(start, start + 1, f"<{number}>")
                self._place(label_end, end, f"</{number}>")
            elif closer and LETTER.search(view, end, closer.start):
                self._place(start, end, f"<{number}>")
                self._place(closer.start, closer.end, f"</{number}>")
            else:
                covered = closer.end if closer else end
                self._place(start, covered, alone := f"<{number}/>")
                if role is Role.ADDRESS:
                    self._addresses.add(alone)
                elif role in _IN_ORDER and not closer and not _EMPTY_TAG.match(self._text, start, end):
                    self.ordered.add(alone)
        self._places.sort()

    def _place(self, start: int, end: int, placeholder: str) -> None:
        self.originals[placeholder] = self._text[start:end]
        self._places.append((start, end, placeholder))


def _spelled(text: str, start: int, end: int) -> str | None:
    character = unescape_html(text[start:end])
    if character == "&":
        return None if re.match(r"#?\w+;", text[end : end + 40]) else character
    return character if _SPELLING.fullmatch(character) else None


def _with_brackets(view: str, start: int, end: int, marks: Sequence[Mark]) -> list[Mark]:
    """The marks, and one for the bracket that opens each link."""
    brackets = [Mark(*found.span(), Role.TAG) for found in _BRACKET.finditer(view, start, end)]
    link_ends = [mark for mark in marks if mark.role is Role.LINK_END]
    opened: list[Mark] = []
    openers = []
    for mark in sorted([*brackets, *link_ends]):
        if view[mark.end - 1] == "[":
            opened.append(mark)
        elif opened:
            opener = opened.pop()
            openers += [opener] * (mark.role is Role.LINK_END)
    return sorted([*marks, *openers])


def _closers(text: str, marks: list[Mark]) -> dict[Mark, Mark]:
    """The mark that closes each one that opens something, where the two nest as they should."""
    opened: list[tuple[str, Mark]] = []
    closers = {}
    for mark in marks:
        if mark.role not in (Role.TAG, Role.LINK_END) or _EMPTY_TAG.match(text, mark.start, mark.end):
            continue
        tag = TAG.match(text, mark.start)
        name = tag[2].lower() if tag else "link"
        if not (tag[1] if tag else mark.role is Role.LINK_END):
            opened.append((name, mark))
        elif opened and opened[-1][0] == name:
            closers[opened.pop()[1]] = mark
        else:
            opened.clear()
    return closers
