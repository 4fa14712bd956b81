"""Finding the whole JSON values in a reply, among its prose, fences and thoughts."""

import contextlib
import json
import re
from dataclasses import dataclass
from typing import Any

from copydesk.agents.loose_json import BEGINNING, MORE_MEMBERS, CutOff, Malformed, read_value
from copydesk.errors import ModelError

MAX_CANDIDATES = 200

_THOUGHT = r"(?i:think|thinking|thought|reasoning)"
_THOUGHT_ENDS = re.compile(rf"</{_THOUGHT}>|\[/THINK\]")
_LINE_ENDS_THOUGHT = re.compile(rf"\n</{_THOUGHT}>|</{_THOUGHT}>\n")
_LANDMARK = re.compile(
    rf"(?P<thinks><{_THOUGHT}>|\[THINK\])|(?P<has_thought>{_THOUGHT_ENDS.pattern})"
    r'|(?P<encoded>"(?=[{\[]{1,8} {0,8}\\[n"]))|[{\[]'
)
_FENCED = re.compile(r"```\w*+\s(.*)```", re.DOTALL)
_PROSE_IN_BRACKETS = re.compile(r"\[(?:\d{1,3}| )\]")  # A citation, or a box to tick.
_BRACKETS = re.compile(r'"(?:[^"\\]|\\.)*+"?|[{}\[\]]', re.DOTALL)
_DECODER = json.JSONDecoder(strict=False)


@dataclass(frozen=True)
class Candidate:
    value: Any
    spelling: str
    is_repaired: bool = False


def candidates_in(text: str) -> list[Candidate]:
    """At least one, or a `ModelError`. A whole value inside a broken one is never among them."""
    search = _Search(text.lstrip("\ufeff"))
    if whole := _as_a_whole(search.text):
        return [whole]
    try:
        search.run()
    except CutOff:
        raise ModelError(
            "The model's reply stops before its end. Allow it more tokens.", code="truncated"
        ) from None
    answer = search.text[search.answer_begins :]
    if found := search.found or list(filter(None, [_as_a_whole(answer)])):
        return found
    if search.fault:
        raise ModelError(f"The model's reply is not valid JSON. {search.fault}", code="invalid")
    if not re.sub(r"```\w*|<\|\w+\|>", "", answer).strip():
        raise ModelError("The model's reply was empty. Try again, or use another model.", code="empty")
    raise ModelError(f"The model's reply holds no JSON: {answer[:200]!r}", code="no_json")


def _as_a_whole(text: str) -> Candidate | None:
    fenced = _FENCED.fullmatch(text.strip())
    with contextlib.suppress(ValueError, RecursionError):
        return Candidate(_DECODER.decode(fenced[1] if fenced else text), text)
    return None


class _Search:
    def __init__(self, text: str) -> None:
        self.text = text
        self.found: list[Candidate] = []
        self.fault = ""
        self.answer_begins = 0
        self._tries = 0

    def run(self) -> None:
        at = 0
        while mark := _LANDMARK.search(self.text, at):
            start, at = mark.span()
            if mark["thinks"]:
                if not (end := _THOUGHT_ENDS.search(self.text, at)):
                    raise CutOff
                at = self.answer_begins = end.end()
            elif mark["has_thought"]:  # The chat template opened it, so all until here were drafts.
                self.found, self.fault, self.answer_begins = [], "", at
            elif mark["encoded"] or (BEGINNING.match(self.text, start) and not self._is_prose(start)):
                at = self._take(start)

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
        try:
            candidate = self._read(start)
        except CutOff:
            if thought := _LINE_ENDS_THOUGHT.search(self.text, start):
                return thought.start()
            # A model that repeats itself until it is stopped has still answered.
            if any(each.spelling.startswith(self.text[start:].rstrip()) for each in self.found):
                return len(self.text)
            raise
        except (Malformed, RecursionError) as error:
            self.fault = str(error) if isinstance(error, Malformed) else "It is nested too deeply."
            return self._end_of_broken(start)
        end = start + len(candidate.spelling)
        if MORE_MEMBERS.match(self.text, end):
            self.fault = "A bracket closes before the last key."
            return len(self.text)
        self.found.append(candidate)
        return end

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
        if thought := _LINE_ENDS_THOUGHT.search(self.text, start):
            return thought.start()
        if self.found or not self.text.rstrip("` \n").endswith(("}", "]")):
            raise CutOff
        return len(self.text)
