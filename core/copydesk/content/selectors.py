"""Choosing pages for a sweep."""

import itertools
import re
from collections.abc import Callable, Iterator, Sequence
from typing import get_args

from copydesk.content.items import Item, Status, is_blank, texts_in
from copydesk.content.paths import clean_path, is_within
from copydesk.content.reach import Reach
from copydesk.errors import Conflict, InvalidInput
from copydesk.search.keywords import query_words
from copydesk.storage import UnitOfWork

Test = Callable[[Item], bool]

_FORMS = (
    "all, path:/path, under:/path, type:TYPE, status:draft|published|scheduled, missing:FIELD, contains:TEXT,"
    " search:QUERY or not:SELECTOR"
)


def matching(uow: UnitOfWork, reach: Reach, selectors: Sequence[str], limit: int | None) -> Iterator[Item]:
    """The pages that every selector matches, by path."""
    tests = parse_selectors(uow, reach, selectors)
    return itertools.islice(
        (item for item in uow.content.scan(reach) if all(test(item) for test in tests)), limit
    )


def parse_selectors(uow: UnitOfWork, reach: Reach, selectors: Sequence[str]) -> list[Test]:
    return [_parse(uow, reach, selector) for selector in selectors]


def _parse(uow: UnitOfWork, reach: Reach, selector: str) -> Test:
    name, _, argument = selector.partition(":")
    match name.strip().lower(), bool(argument.strip()):
        case "all", False:
            return lambda item: True
        case "not", True:
            opposite = _parse(uow, reach, argument)
            return lambda item: not opposite(item)
        case "path", True:
            path = clean_path(argument.strip())
            return lambda item: item.path == path
        case "under", True:
            root = clean_path(argument.strip())
            return lambda item: is_within(item.path, root)
        case "type", True:
            return lambda item: item.type.casefold() == argument.strip().casefold()
        case "status", True if argument.strip().lower() in get_args(Status):
            return lambda item: item.status == argument.strip().lower()
        case "missing", True:
            return lambda item: is_blank(item.fields.get(argument.strip()))
        case "contains", True:
            # A phrase still counts where a line wrap splits it, in a quotation too.
            pattern = re.compile(r"\s[\s>]*".join(map(re.escape, argument.split())))
            return lambda item: any(map(pattern.search, texts_in(item.fields)))
        case "search", True:
            if uow.backlog.next("keywords", 1):
                raise Conflict("A large import is still being indexed. `copydesk index run` waits for that.")
            words = query_words(argument)
            found = uow.search.find(reach, words, None) if words else {}
            return lambda item: item.id in found
    raise InvalidInput(f"{selector!r} is not a selector. Use {_FORMS}.")
