"""Finding the whole JSON values in a reply, among its prose, fences and thoughts."""

import contextlib
import dataclasses
import json
import re
from dataclasses import dataclass
from typing import Any

from copydesk.agents.loose_json import (
    BEGINNING,
    MORE_MEMBERS,
    CutOff,
    Malformed,
    Unclosed,
    object_of,
    read_value,
)
from copydesk.agents.thoughts import LINE_ENDS_THOUGHT, SPECIAL_TOKEN, THOUGHT_BEGINS, THOUGHT_ENDS
from copydesk.errors import ModelError

MAX_CANDIDATES = 200

_LANDMARK = re.compile(
    rf"(?P<thinks>{THOUGHT_BEGINS.pattern})|(?P<has_thought>{THOUGHT_ENDS.pattern})"
    r'|(?P<encoded>"(?=[{\[]{1,8} {0,8}\\[n"]))|[{\[]'
)
_FENCED = re.compile(r"```\w*+\s(.*)```", re.DOTALL)
_ESCAPED = re.compile(r'[{\[]{1,8}\s*+\\[n"]')  # As if it were inside a string.
_PROSE_IN_BRACKETS = re.compile(r"\[(?:\d{1,3}| )\]")  # A citation, or a box to tick.
_BRACKETS = re.compile(r'"(?:[^"\\]|\\.)*+"?|[{}\[\]]', re.DOTALL)
_ENDS_WHOLE = re.compile(r"[}\]]\s*(?:\Z|```|<\|)")
_MORE_ITEMS = re.compile(r'(?:\s*+,|(?<=\]))\s*+(?=\{\s*+"|\[\s*+[{"])')
_LINE_ENDS = re.compile(r"[ \t\r.;`]*+(?:[\n<]|\Z)")
_EXAMPLE = re.compile(r"(?i)\b(?:example|for instance|e\.g\.)[^\n]{0,60}\s*+(?:```\w*+\s*+)?\Z")
_RETRACTION = re.compile(r"(?i)\b(?:wait|actually|oops|corrected|correction|revised|final answer)\b")
_PLACEHOLDER = re.compile(r"\.\.\.|…|string|<[\w ]{1,40}>")
_DECODER = json.JSONDecoder(strict=False, object_pairs_hook=object_of)


@dataclass(frozen=True)
class Candidate:
    value: Any
    spelling: str
    is_repaired: bool = False
    is_aside: bool = False
    """Whether it is given as an example, or a sentence goes on after it."""


def candidates_in(text: str) -> list[Candidate]:
    """At least one, or a `ModelError`. A whole value inside a broken one is never among them.

    They are in the reply's order, except that a correction comes first.
    """
    search = _Search(text.lstrip("\ufeff"))
    if whole := _as_a_whole(search.text):
        return [whole]
    try:
        search.run()
    except CutOff:
        raise ModelError(
            "The model's reply stops before its end. Allow it more tokens.", code="truncated"
        ) from None
    answer = SPECIAL_TOKEN.sub("", search.text[search.answer_begins :])
    if found := search.answers() or list(filter(None, [_as_a_whole(answer)])):
        return found
    if search.fault:
        raise ModelError(f"The model's reply is not valid JSON. {search.fault}", code="invalid")
    if not re.sub(r"```\w*", "", answer).strip():
        raise ModelError("The model's reply was empty. Try again, or use another model.", code="empty")
    raise ModelError(f"The model's reply holds no JSON: {answer[:200]!r}", code="no_json")


def _as_a_whole(text: str) -> Candidate | None:
    fenced = _FENCED.fullmatch(text.strip())
    spelling = (fenced[1] if fenced else text).strip()
    with contextlib.suppress(ValueError, RecursionError):
        if _ESCAPED.match(spelling):
            return Candidate(_DECODER.decode(_DECODER.decode(f'"{spelling}"')), text, is_repaired=True)
        return Candidate(_DECODER.decode(spelling), text)
    return None


def _is_template(value: Any) -> bool:
    texts = list(value.values()) if isinstance(value, dict) else value if isinstance(value, list) else []
    return bool(texts) and all(isinstance(each, str) and _PLACEHOLDER.fullmatch(each) for each in texts)


class _Search:
    def __init__(self, text: str) -> None:
        self.text = text
        self.found: list[Candidate] = []
        self.fault = ""
        self.answer_begins = 0
        self._tries = self._prose_begins = 0

    def answers(self) -> list[Candidate]:
        """A template, or the `[]` of "[] if there are none", must not stand in for an answer that is poor."""
        meant = [
            each for each in self.found if (each.value or not each.is_aside) and not _is_template(each.value)
        ]
        return meant if meant or self.fault else self.found

    def run(self) -> None:
        at = 0
        while mark := _LANDMARK.search(self.text, at):
            start, at = mark.span()
            if mark["thinks"]:
                if not (end := THOUGHT_ENDS.search(self.text, at)):
                    raise CutOff
                at = self.answer_begins = end.end()
            elif mark["has_thought"]:  # The chat template opened it, so all until here were drafts.
                self.found, self.fault, self.answer_begins = [], "", at
            elif mark["encoded"] or (BEGINNING.match(self.text, start) and not self._is_prose(start)):
                at = self._prose_begins = self._take(start)

    def _is_prose(self, start: int) -> bool:
        if not (mark := _PROSE_IN_BRACKETS.match(self.text, start)):
            return False
        before, after = self.text[max(start - 20, 0) : start], self.text[mark.end() : mark.end() + 20]
        stands_apart = before.rstrip(" ")[-1:] in ("", "\n", ":") and after.lstrip(" ")[:1] in ("", "\n")
        return not stands_apart

    def _take(self, start: int) -> int:
        """Returns where to search on."""
        self._tries += 1
        if self._tries > MAX_CANDIDATES:
            raise ModelError(f"The model's reply holds over {MAX_CANDIDATES} JSON values.", code="invalid")
        prose = self.text[self._prose_begins : start]
        try:
            candidate = self._read(start)
        except CutOff as cut:
            if thought := LINE_ENDS_THOUGHT.search(self.text, start):
                return thought.start()
            # A model that repeats itself until it is stopped has still answered.
            if any(each.spelling.startswith(self.text[start:].rstrip()) for each in self.found):
                return len(self.text)
            if isinstance(cut, Unclosed) and _ENDS_WHOLE.search(self.text, start):
                self.found, self.fault = [], "A quote is missing, or something stray follows a string."
                return len(self.text)
            raise
        except (Malformed, RecursionError) as error:
            self.fault = str(error) if isinstance(error, Malformed) else "It is nested too deeply."
            return self._end_of_broken(start)
        end = start + len(candidate.spelling)
        if MORE_MEMBERS.match(self.text, end):
            self.fault = "A bracket closes before the last key."
            return len(self.text)
        if self._goes_on(candidate, end):
            self.found, self.fault = [], "Its items are not all in one list."
            return len(self.text)
        is_aside = bool(_EXAMPLE.search(prose[-200:])) or not _LINE_ENDS.match(self.text, end)
        candidate = dataclasses.replace(candidate, is_aside=is_aside)
        self.found.insert(0 if _RETRACTION.search(prose) else len(self.found), candidate)
        return end

    def _goes_on(self, candidate: Candidate, end: int) -> bool:
        """Whether more items follow it, and no mere repetition."""
        if not candidate.value or not (more := _MORE_ITEMS.match(self.text, end)):
            return False
        rest = self.text[more.end() : more.end() + len(candidate.spelling)]
        return not candidate.spelling.startswith(rest.rstrip())

    def _read(self, start: int) -> Candidate:
        with contextlib.suppress(ValueError):
            value, end = _DECODER.raw_decode(self.text, start)
            return Candidate(value, self.text[start:end])
        value, end = read_value(self.text, start)
        return Candidate(value, self.text[start:end], is_repaired=True)

    def _end_of_broken(self, start: int) -> int:
        depth = 0
        for mark in _BRACKETS.finditer(self.text, start):
            depth += (mark[0] in "{[") - (mark[0] in "}]")
            if depth == 0:
                return mark.end()
        if thought := LINE_ENDS_THOUGHT.search(self.text, start):
            return thought.start()
        if self.found or not self.text.rstrip("` \n").endswith(("}", "]")):
            raise CutOff
        return len(self.text)
