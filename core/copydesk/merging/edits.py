"""The edits that turn one sequence of lines or words into another."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

# Indel finds the longest common subsequence, but its table takes a bit for every pair of tokens.
_MAX_INDEL_PAIRS = 400_000_000
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
_MARKS = (
    "\u0300-\u036f\u0900-\u0963\u0966-\u0dff"  # Combining accents and Indic vowel signs belong to their word.
)
_INSIDE_A_NUMBER = r"(?<=\d)[.,:/-](?=\d)"  # Or 2,000 and 1,500 could merge into 2,500.
_WORD = re.compile(rf"(?:[^\W{_UNSPACED}]|[{_MARKS}]|{_INSIDE_A_NUMBER})+|[^\S\n]+|.", re.DOTALL)
_LINE = re.compile(r"[^\n]*\n|[^\n]+")


@dataclass(frozen=True)
class Edit:
    """Replaces the tokens from `start` up to `end`."""

    start: int
    end: int
    tokens: tuple[str, ...]


def split_lines(text: str) -> list[str]:
    return _LINE.findall(text)


def split_words(text: str) -> list[str]:
    """Words, runs of spaces and single marks, which join to the text again."""
    return _WORD.findall(text)


def find_edits(old: Sequence[str], new: Sequence[str]) -> list[Edit]:
    from rapidfuzz.distance import Indel, Levenshtein

    numbers: dict[str, int] = {}
    a, b = ([numbers.setdefault(token, len(numbers)) for token in side] for side in (old, new))
    small = len(a) * len(b) <= _MAX_INDEL_PAIRS
    opcodes = Indel.opcodes(a, b) if small else Levenshtein.opcodes(a, b, score_hint=64)
    edits: list[Edit] = []
    for opcode in opcodes:
        if opcode.tag != "equal":
            edit = Edit(opcode.src_start, opcode.src_end, tuple(new[opcode.dest_start : opcode.dest_end]))
            edits.append(_joined(old, edits.pop(), edit) if edits and edits[-1].end == edit.start else edit)
    return _slid_left(old, edits)


def find_word_edits(old: Sequence[str], new: Sequence[str]) -> list[Edit]:
    """As `find_edits`, but a rewritten phrase is one edit, although its spaces happen to survive."""
    edits: list[Edit] = []
    for edit in find_edits(old, new):
        close = edits and edit.start - edits[-1].end == 1 and old[edit.start - 1] == " "
        edits.append(_joined(old, edits.pop(), edit) if close else edit)
    return edits


def distance(a: str, b: str) -> int:
    """How many words must be removed and added to turn one text into the other."""
    from rapidfuzz.distance import Indel

    return Indel.distance(split_words(a), split_words(b))


def apply_edits(old: Sequence[str], edits: Sequence[Edit], start: int, end: int) -> list[str]:
    """What becomes of `old[start:end]`, which holds all the edits."""
    result: list[str] = []
    for edit in edits:
        result += (*old[start : edit.start], *edit.tokens)
        start = edit.end
    return [*result, *old[start:end]]


def _joined(old: Sequence[str], first: Edit, second: Edit) -> Edit:
    return Edit(first.start, second.end, (*first.tokens, *old[first.end : second.start], *second.tokens))


def _slid_left(old: Sequence[str], edits: Sequence[Edit]) -> list[Edit]:
    """An insertion or deletion among repeated tokens fits in several places. Always choose the first.

    Otherwise the same edit, made on both sides of a merge, could look like two and be doubled.
    """
    slid: list[Edit] = []
    for edit in edits:
        floor = slid[-1].end if slid else 0
        inserts = edit.start == edit.end
        if inserts or not edit.tokens:
            moving = edit.tokens or old[edit.start : edit.end]
            shift = 0
            while (
                edit.start - shift > floor and old[edit.start - shift - 1] == moving[-1 - shift % len(moving)]
            ):
                shift += 1
            turn = len(moving) - shift % len(moving)
            tokens = (*moving[turn:], *moving[:turn]) if inserts else ()
            edit = Edit(edit.start - shift, edit.end - shift, tokens)
        slid.append(_joined(old, slid.pop(), edit) if slid and edit.start == floor else edit)
    return slid
