"""The phrases that are known to be private, and where a text holds them."""

import enum
import re
from collections.abc import Iterable, Iterator, Sequence

from copydesk.accounts.users import Role, User
from copydesk.anonymising.name_rules import ALSO_WORDS, NO_NAMES
from copydesk.anonymising.phrases import Phrases, Word, key_of, words_in
from copydesk.anonymising.placeholders import Kind, Span

_UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "Ä": "Ae", "Ö": "Oe", "Ü": "Ue"})
_POSSESSIVE = re.compile(r"['’]s\b")
_NAME_WORD = re.compile(r"(?:[^\W\d_]|['’\u0300-\u036f])+")


class _Part(enum.Enum):
    CAPITALISED = enum.auto()
    WHOLE_NAME = enum.auto()


class Lexicon:
    """Each word of a name has its own placeholder, so that a model can tell who "Ms Schmidt" is."""

    def __init__(self) -> None:
        self._phrases = Phrases[Kind | _Part]()
        self._names: set[tuple[str, bool]] = set()

    def add(self, phrase: str, kind: Kind) -> None:
        self._phrases.add(phrase, kind)

    def add_name(self, name: str, *, is_certain: bool) -> None:
        """The words of a certain name are hidden in lower case too, unless they are ordinary words."""
        if (name, is_certain) in self._names:
            return
        self._names.add((name, is_certain))
        for spelling in {name, name.translate(_UMLAUTS)}:
            words = [word.strip("'’") for word in _NAME_WORD.findall(_POSSESSIVE.sub("", spelling))]
            words = [word for word in words if word.lower() not in NO_NAMES]
            if len(words) > 1:
                self._phrases.add(" ".join(words), _Part.WHOLE_NAME)
            for word in (word for word in words if len(word) > 1):
                in_any_case = (is_certain or spelling.islower()) and word.lower() not in ALSO_WORDS
                self._phrases.add(word, "NAME" if in_any_case and len(word) > 2 else _Part.CAPITALISED)
                if len(word) > 3:
                    self._phrases.add(f"{word}s", _Part.CAPITALISED)

    def spans(self, text: str, words: Sequence[Word]) -> Iterator[Span]:
        for found, meaning in self._phrases.find(words):
            start, end = found[0][0], found[-1][1]
            if meaning is _Part.WHOLE_NAME:
                yield from (Span(start, end, "NAME") for start, end, _ in found if end - start > 1)
            elif meaning is not _Part.CAPITALISED:
                yield Span(start, end, meaning)
            elif not text[start:end].islower() or text[start - 1 : start] == "@":
                yield Span(start, end, "NAME")


class People:
    """The site's users. Members are strangers who choose any name, so only a whole one of theirs counts."""

    def __init__(self, users: Iterable[User] = ()) -> None:
        self.staff = Lexicon()
        self._members = Phrases[str]()
        for user in users:
            if user.role is not Role.MEMBER:
                self.staff.add_name(user.author_name or "", is_certain=True)
                if not NO_NAMES.intersection(key_of(user.username)):
                    self.staff.add_name(user.username.partition("@")[0], is_certain=True)
            elif user.author_name and len(key_of(user.author_name)) > 1:
                self._members.add(user.author_name, user.author_name)

    def members_in(self, text: str) -> Iterator[str]:
        return (name for _, name in self._members.find(words_in(text)))
