"""What a broken link may have meant."""

import functools
import itertools
from collections import defaultdict

from rapidfuzz import fuzz, process

from copydesk.links import keys
from copydesk.links.atlas import Sheet
from copydesk.links.resolving import MISSING, NO_ANCHOR, Resolver, Verdict
from copydesk.links.targets import Target

_LEAST_LIKENESS = 80
_MOST_ANCHORS = 1000


class Suggester:
    def __init__(self, resolver: Resolver) -> None:
        self._resolver = resolver
        self._near_names: dict[str, str | None] = {}

    def suggest(self, sheet: Sheet, target: Target, verdict: Verdict) -> str | None:
        url = keys.parse(target.address)
        if verdict.reason == NO_ANCHOR and verdict.end:
            known = self._resolver.atlas.anchors(verdict.end).known
            anchor = _nearest(url.anchor.lower(), list(itertools.islice(known, _MOST_ANCHORS)))
            return anchor and f"{verdict.end.path}#{anchor}"
        if verdict is not MISSING:
            return verdict.suggestion
        wanted = _name(keys.address_key("", keys.MARKDOWN.sub("", url.path)))
        if wanted not in self._near_names:
            self._near_names[wanted] = wanted if wanted in self._paths else _nearest(wanted, self._names)
        if not (name := self._near_names[wanted]):
            return None
        meant = url.path if url.path.startswith("/") else keys.joined(keys.parent(sheet.path), url.path)
        return _nearest(meant, self._paths[name], 0)

    @functools.cached_property
    def _paths(self) -> dict[str, list[str]]:
        """By their last name."""
        atlas, found = self._resolver.atlas, defaultdict(list)
        for heading in atlas.uow.content.headings(self._resolver.reach):
            found[_name(heading.path)].append(heading.path)
        return found

    @functools.cached_property
    def _names(self) -> list[str]:
        return list(self._paths)


def _name(path: str) -> str:
    folder, _, name = path.rpartition("/")
    return keys.last_name(folder if name in keys.INDEX_NAMES else path)


def _nearest(wanted: str, known: list[str], least: int = _LEAST_LIKENESS) -> str | None:
    found = process.extractOne(wanted, known, scorer=fuzz.ratio, score_cutoff=least)
    return found[0] if found else None
