"""Choosing pages for a sweep."""

import itertools
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from typing import get_args

from copydesk.content.items import Item, Status, is_blank, texts_in
from copydesk.content.paths import clean_path, is_within
from copydesk.content.reach import Reach
from copydesk.content.store import Heading
from copydesk.errors import Conflict, InvalidInput
from copydesk.search.keywords import query_words
from copydesk.storage import UnitOfWork

Test = Callable[[Item], bool]
PlaceTest = Callable[[Item | Heading], bool]
"""One that needs no fields."""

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
        self._place_tests: list[tuple[PlaceTest, bool]] = []
        self._tests: list[tuple[Test, bool]] = []
        for selector in selectors:
            name, argument, wanted = split_selector(selector)
            if place_test := _place_test(uow, reach, name, argument):
                self._place_tests.append((place_test, wanted))
            elif test := _field_test(name, argument):
                self._tests.append((test, wanted))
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
        tests: list[tuple[Test, bool]] = [*self._place_tests, *self._tests]
        return (page for page in candidates if all(test(page) == wanted for test, wanted in tests))

    def paths(self) -> Iterator[str]:
        """Reads no page's fields unless a selector asks about them."""
        if self._tests or self._among is not None:
            return (page.path for page in self.pages())
        return (
            heading.path
            for heading in self._content.headings(self._reach)
            if all(test(heading) == wanted for test, wanted in self._place_tests)
        )


def matching(uow: UnitOfWork, reach: Reach, selectors: Sequence[str], limit: int | None) -> Iterator[Item]:
    return itertools.islice(Selection(uow, reach, selectors).pages(), limit)


def split_selector(selector: str) -> tuple[str, str, bool]:
    """Its name, its argument, and false if it is negated."""
    wanted, (name, _, argument) = True, selector.partition(":")
    while name.strip().lower() == "not":
        wanted, (name, _, argument) = not wanted, argument.partition(":")
    return name.strip().lower(), argument.strip(), wanted


def _place_test(uow: UnitOfWork, reach: Reach, name: str, argument: str) -> PlaceTest | None:
    match name, bool(argument):
        case "all", False:
            return lambda page: True
        case "path", True:
            path = clean_path(argument)
            return lambda page: page.path == path
        case "under", True:
            root = clean_path(argument)
            return lambda page: is_within(page.path, root)
        case "search", True:
            if uow.backlog.next("keywords", 1):
                raise Conflict("A large import is still being indexed. `copydesk index run` waits for that.")
            words = query_words(argument)
            found = uow.search.find(reach, words, None) if words else {}
            return lambda page: page.id in found
    return None


def _field_test(name: str, argument: str) -> Test | None:
    match name, bool(argument):
        case "type", True:
            return lambda page: page.type.casefold() == argument.casefold()
        case "status", True if argument.lower() in get_args(Status):
            return lambda page: page.status == argument.lower()
        case "missing", True:
            return lambda page: is_blank(page.fields.get(argument))
        case "contains", True:
            # A phrase still counts where a line wrap splits it, in a quotation too.
            pattern = re.compile(r"\s[\s>]*".join(map(re.escape, argument.split())))
            return lambda page: any(map(pattern.search, texts_in(page.fields)))
    return None
