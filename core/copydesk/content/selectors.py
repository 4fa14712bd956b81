"""Choosing pages for a sweep."""

import itertools
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from typing import get_args

from copydesk.content.items import Item, Status, is_blank, texts_in
from copydesk.content.paths import clean_path, is_within
from copydesk.content.reach import Reach
from copydesk.content.store import Sketch
from copydesk.errors import Conflict, InvalidInput, with_command
from copydesk.search.keywords import query_words
from copydesk.storage import UnitOfWork

Test = Callable[[Item], bool]
QuickTest = Callable[[Item | Sketch], bool]

_PLAIN_NAME = re.compile(r"[\w@-]{1,200}", re.ASCII)  # Which every database can look up within JSON.
_FORMS = (
    "all, path:/path, under:/path, type:TYPE, status:draft|published|scheduled, missing:FIELD, contains:TEXT,"
    " search:QUERY or not:SELECTOR"
)


class Selection:
    """The pages that every selector matches, by path. Raises `InvalidInput` if one is not a selector."""

    def __init__(
        self, uow: UnitOfWork, reach: Reach, selectors: Sequence[str], among: Collection[str] | None = None
    ) -> None:
        self._content = uow.content
        self._reach = reach
        self._among = None if among is None else set(map(clean_path, among))
        self._sketched: set[str] = set()
        self._quick_tests: list[tuple[QuickTest, bool]] = []
        self._tests: list[tuple[Test, bool]] = []
        for selector in selectors:
            name, argument, wanted = split_selector(selector)
            if quick_test := _quick_test(name, argument):
                self._quick_tests.append((quick_test, wanted))
                self._sketched |= {argument} if name == "missing" else set()
            elif name == "search" and argument:
                self._quick_tests.append((_search_test(uow, reach, argument), wanted))
            elif name == "contains" and argument:
                self._tests.append((_text_test(argument), wanted))
            else:
                raise InvalidInput(f"{selector!r} is not a selector. Use {_FORMS}.")
            if wanted and name in ("under", "path"):
                self._reach = self._reach.under(clean_path(argument))

    def pages(self) -> Iterator[Item]:
        candidates: Iterable[Item]
        if self._among is None:
            candidates = self._content.scan(self._reach)
        else:
            found = self._content.at_paths(self._reach, self._among)
            candidates = (found[path] for path in sorted(found))
        tests: list[tuple[Test, bool]] = [*self._quick_tests, *self._tests]
        return (page for page in candidates if all(test(page) == wanted for test, wanted in tests))

    def paths(self) -> Iterator[str]:
        """Reads whole pages only if a selector needs them."""
        if self._tests or self._among is not None or not all(map(_PLAIN_NAME.fullmatch, self._sketched)):
            return (page.path for page in self.pages())
        return (
            sketch.path
            for sketch in self._content.sketches(self._reach, sorted(self._sketched))
            if all(test(sketch) == wanted for test, wanted in self._quick_tests)
        )


def matching(uow: UnitOfWork, reach: Reach, selectors: Sequence[str], limit: int | None) -> Iterator[Item]:
    return itertools.islice(Selection(uow, reach, selectors).pages(), limit)


def split_selector(selector: str) -> tuple[str, str, bool]:
    """Its name, its argument, and false if it is negated."""
    wanted, (name, _, argument) = True, selector.partition(":")
    while name.strip().lower() == "not":
        wanted, (name, _, argument) = not wanted, argument.partition(":")
    return name.strip().lower(), argument.strip(), wanted


def _quick_test(name: str, argument: str) -> QuickTest | None:
    match name, bool(argument):
        case "all", False:
            return lambda page: True
        case "path", True:
            path = clean_path(argument)
            return lambda page: page.path == path
        case "under", True:
            root = clean_path(argument)
            return lambda page: is_within(page.path, root)
        case "type", True:
            return lambda page: page.type.casefold() == argument.casefold()
        case "status", True if argument.lower() in get_args(Status):
            return lambda page: page.status == argument.lower()
        case "missing", True:
            return lambda page: is_blank(page.fields.get(argument))
    return None


def _search_test(uow: UnitOfWork, reach: Reach, query: str) -> QuickTest:
    if uow.backlog.next("keywords", 1):
        busy = Conflict("A large import is still being indexed. Try again when that is done.")
        raise with_command(busy, "`copydesk index run` waits for it.")
    words = query_words(query)
    found = uow.search.find(reach, words, None) if words else {}
    paths = {heading.path for heading in uow.content.headings(reach) if heading.id in found}
    return lambda page: page.path in paths


def _text_test(phrase: str) -> Test:
    # A phrase still counts where a line wrap splits it, in a quotation too.
    pattern = re.compile(r"\s[\s>]*".join(map(re.escape, phrase.split())))
    return lambda page: any(map(pattern.search, texts_in(page.fields)))
