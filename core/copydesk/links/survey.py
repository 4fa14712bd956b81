"""The questions that are asked of the index."""

import itertools
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple
from uuid import UUID

from copydesk.content.items import Item
from copydesk.content.reach import Reach
from copydesk.links import keys
from copydesk.links.atlas import Atlas, Sheet
from copydesk.links.indexing import claims_or_path, loaded
from copydesk.links.keys import Rank, parse
from copydesk.links.link import Link, Status
from copydesk.links.resolving import EXTERNAL, MAX_HOPS, Resolver, Verdict
from copydesk.links.suggesting import Suggester
from copydesk.links.targets import Target

Mentioning = Callable[[Collection[str]], Collection[UUID]]
"""The unsaved pages that may have a link that ends in one of these names."""


class Checked(NamedTuple):
    sheet: Sheet
    target: Target
    verdict: Verdict


class Survey:
    def __init__(self, atlas: Atlas, reach: Reach, mentioning: Mentioning = lambda _: ()) -> None:
        self._atlas = atlas
        self._reach = reach
        self._mentioning = mentioning
        self._resolver = Resolver(atlas, reach)
        self._suggester = Suggester(self._resolver)

    def broken(
        self, under: str, ignore: Sequence[str], skip: int, take: int
    ) -> tuple[list[Link], Counter[Status]]:
        """Some of the broken links, and how many links have each status."""
        links: list[Link] = []
        counts: Counter[Status] = Counter()
        for rows in self._atlas.uow.links.scan(self._reach.under(under)):
            for each in self.check([Sheet(row.item_id, row.path, loaded(row.document)) for row in rows]):
                status = each.verdict.status
                if status == "broken" and any(fnmatchcase(each.target.address, p) for p in ignore):
                    status = "unknown"
                if status == "broken" and skip <= counts[status] < skip + take:
                    links.append(self.link(each))
                counts[status] += 1
        return links, counts

    def outgoing(self, page: Item) -> list[Checked]:
        return list(self.check([self._atlas.sheet_of(page)]))

    def incoming(self, pages: Sequence[Item]) -> list[Checked]:
        """The links from other pages that arrive at these, or are redirected by them."""
        ids = {page.id for page in pages}
        found: list[Checked] = []
        seen: set[UUID] = set()
        for _ in range(MAX_HOPS):
            sources = self._naming(pages) - seen
            seen |= sources
            sheets = [each for each in self._atlas.read(sources) if self._reach.covers(each.path)]
            arriving = [
                each
                for each in self.check(sheets)
                if any(h.item_id in ids and h.item_id != each.sheet.item_id for h in each.verdict.passed)
            ]
            found += arriving
            redirecting = [
                each.sheet.item_id for each in arriving if each.target == each.sheet.outline.redirect
            ]
            if not (pages := list(self._atlas.uow.content.by_ids(redirecting).values())):
                break
        return sorted(found, key=lambda each: each.sheet.path)

    def broken_in(self, after: "Survey", pages: Sequence[Item]) -> list[Link]:
        """The links to these pages and in them that work here, and not `after` they have moved or gone."""
        before = itertools.chain(self.incoming(pages), self.check(self._atlas.read([p.id for p in pages])))
        working = {(c.sheet.item_id, c.target): c for c in before if c.verdict.status == "ok"}
        links = []
        for each in after.check(after._atlas.read({item_id for item_id, _ in working})):
            was = working.get((each.sheet.item_id, each.target))
            if was is None or (each.verdict.status == "ok" and _end(each) == _end(was)):
                continue
            # Where it should lead is known, so nothing need be guessed.
            end = _end(was)
            meant = next((sheet.path for sheet in after._atlas.read([end] if end else [])), None)
            anchor = parse(each.target.address).anchor
            reason = each.verdict.reason if each.verdict.status == "broken" else "It no longer leads there."
            suggestion = meant and meant + (f"#{anchor}" if anchor else "")
            links.append(_link(each._replace(verdict=Verdict("broken", reason)), suggestion))
        return sorted(links, key=lambda link: link.path)

    def check(self, sheets: Sequence[Sheet]) -> Iterator[Checked]:
        """Asks the database a few times for all their links, instead of once for each."""
        resolver, atlas = self._resolver, self._atlas
        links = [
            (sheet, target, url, resolver.keys_of(sheet, target, url))
            for sheet in sheets
            for target in sheet.outline.targets
            for url in [parse(target.address)]
        ]
        wanted = {key for *_, found in links for key in found}
        atlas.look_up(wanted)
        atlas.read({holder.item_id for key in wanted for holder in atlas.holders(key)[:1]})
        for sheet, target, url, found in links:
            yield Checked(
                sheet, target, EXTERNAL if url.host and not found else resolver.follow(sheet, target)
            )

    def link(self, checked: Checked) -> Link:
        is_broken = checked.verdict.status == "broken"
        return _link(checked, self._suggester.suggest(*checked) if is_broken else None)

    def _naming(self, pages: Sequence[Item]) -> set[UUID]:
        uow, layout = self._atlas.uow, self._atlas.layout
        posts = uow.links.post_ids([page.id for page in pages if "permalink" in page.fields])
        names = {
            keys.link_name(key)
            for page in pages
            for key, rank in claims_or_path(page, layout, (), posts.get(page.id, "")).items()
            if rank < Rank.DELETED and not key.startswith((keys.HOST, keys.HABIT))
        }
        return uow.links.naming(self._reach, names) | set(self._mentioning(names))


def _end(checked: Checked) -> UUID | None:
    return checked.verdict.end.item_id if checked.verdict.end else None


def _link(checked: Checked, suggestion: str | None) -> Link:
    sheet, target, verdict = checked
    return Link(
        path=sheet.path,
        field=target.field,
        line=target.line,
        target=target.written,
        status=verdict.status,
        reason=verdict.reason,
        leads_to=verdict.end.path if verdict.end else None,
        suggestion=suggestion,
    )
