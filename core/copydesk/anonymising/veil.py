"""Finding what is private in the texts of one request, and replacing it in all of them."""

import bisect
import itertools
import re
from collections.abc import Callable, Iterable, Iterator, Mapping

from copydesk.anonymising.identifiers import identifiers_in
from copydesk.anonymising.lexicon import Lexicon, People
from copydesk.anonymising.name_rules import cued_names
from copydesk.anonymising.phrases import Phrases, key_of, words_in
from copydesk.anonymising.placeholders import Kind, Placeholders, Span
from copydesk.anonymising.settings import Anonymisation
from copydesk.anonymising.spelling import Reading, as_lines, is_json, with_values
from copydesk.providers.chat import ModelCall

_LEAST_TO_FOLLOW = 6  # A shorter identifier, such as a PIN, would be met by chance.
_DIGITS = re.compile("[0-9]*")


class Rules:
    """What is known before a request is read."""

    def __init__(self, wishes: Anonymisation, people: People, key: bytes) -> None:
        self.people = people
        self.key = key
        self.terms = Lexicon()
        self.spared = Phrases[None]()
        self._spared_words = [set(key_of(term)) for term in wishes.never_hide]
        for term in wishes.always_hide:
            self.terms.add(term, "TERM")
        for term in wishes.never_hide:
            self.spared.add(term, None)

    def spares(self, name: str) -> bool:
        words = set(key_of(name))
        return any(words <= spared for spared in self._spared_words)


class Veil:
    """First `study` every text, then `hide` each: what one gives away is hidden in all."""

    def __init__(self, rules: Rules, find_names: Callable[[str], Iterable[str]] | None = None) -> None:
        self.placeholders = Placeholders(rules.key)
        self._rules = rules
        self._find_names = find_names
        self._found = Lexicon()
        self._identifiers: dict[str, Kind] = {}

    def study(self, text: str) -> None:
        lines = as_lines(text) if is_json(text) else text
        read = Reading(lines).text
        self.placeholders.avoid_those_in(lines)
        identifiers = list(_merged(identifiers_in(read)))
        for start, end, kind in identifiers:
            self._identifiers.setdefault(read[start:end], kind)
            if sum(map(str.isalnum, read[start:end])) >= _LEAST_TO_FOLLOW:
                self._found.add(read[start:end], kind)
        for name in itertools.chain(cued_names(read), self._rules.people.members_in(read)):
            if not self._rules.spares(name):
                self._found.add_name(name, is_certain=True)
        # The model would take parts of keys and addresses for names.
        for name in self._find_names(_replaced(read, identifiers, lambda _: "…")) if self._find_names else ():
            if not self._rules.spares(name):
                self._found.add_name(name, is_certain=False)

    def learn(self, known: Mapping[str, Kind]) -> None:
        """Values that another request gave away."""
        for value, kind in known.items():
            read = Reading(value).text
            if kind != "NAME":
                self._found.add(read, kind)
            elif not self._rules.spares(read):
                self._found.add_name(read, is_certain=False)

    def hide(self, text: str) -> str:
        spans = list(self._spans(text))
        if (reading := Reading(text)).text != text:
            place = reading.written_at
            spans += [Span(place(start), place(end), kind) for start, end, kind in self._spans(reading.text)]
        whole = _merged(_with_digits(text, span) for span in _merged(spans))
        return _replaced(
            text, whole, lambda span: self.placeholders.issue(span.kind, text[span[0] : span[1]])
        )

    def hide_data(self, text: str) -> str:
        """In JSON, a value is what its string means, so that it can be escaped again wherever it goes."""
        return with_values(text, self.hide) if is_json(text) else self.hide(text)

    def hide_alone(self, text: str) -> str:
        """For a text that is the whole request."""
        self.study(text)
        return self.hide_data(text)

    def _spans(self, text: str) -> Iterator[Span]:
        words, rules = words_in(text), self._rules
        spared = [(found[0][0], found[-1][1]) for found, _ in rules.spared.find(words)]
        reaches = list(itertools.accumulate((end for _, end in spared), max))

        def is_spared(span: Span) -> bool:
            first = bisect.bisect_left(words, (span.start,))
            last = bisect.bisect_left(words, (span.end,)) - 1
            begun = bisect.bisect_left(spared, (words[first][0] + 1,)) if first <= last else 0
            return begun > 0 and reaches[begun - 1] >= min(words[last][1], span.end)

        found = itertools.chain(
            [Span(0, len(text), self._identifiers[text])] if text in self._identifiers else (),
            identifiers_in(text),
            self._found.spans(text, words),
            rules.people.staff.spans(text, words),
        )
        yield from itertools.filterfalse(is_spared, found) if spared else found
        yield from rules.terms.spans(text, words)


Veils = Callable[[ModelCall], Veil]


def _with_digits(text: str, span: Span) -> Span:
    """Digits straight after a placeholder would pass for part of its number."""
    following = _DIGITS.match(text, span.end)
    return span._replace(end=following.end()) if following else span


def _merged(spans: Iterable[Span]) -> Iterator[Span]:
    current = None
    for span in sorted(spans, key=lambda span: (span.start, -span.end)):
        if current and span.start < current.end:
            current = current._replace(end=max(current.end, span.end))
        else:
            yield from [current] if current else ()
            current = span
    yield from [current] if current else ()


def _replaced(text: str, spans: Iterable[Span], replacement: Callable[[Span], str]) -> str:
    parts, position = [], 0
    for span in spans:
        parts += [text[position : span.start], replacement(span)]
        position = span.end
    return "".join([*parts, text[position:]])
