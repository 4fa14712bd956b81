"""Content as one step of a run sees it."""

import contextlib
import copy
import dataclasses
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any
from uuid import UUID, uuid4

from copydesk import schemas
from copydesk.accounts.actor import Actor, ReadableSpace, Right, SpaceName
from copydesk.changesets.staged_pages import as_staged, if_staged, with_changes
from copydesk.content.items import BLANK_FIELDS, PAGE, Item, check_fields, with_field
from copydesk.content.paths import clean_path, direct_children, is_within, page_path
from copydesk.content.reach import Reach
from copydesk.content.schema import Schema, all_schemas, known_schema, schema_of
from copydesk.errors import Conflict, Forbidden, InvalidInput, NotFound
from copydesk.links.link import Link
from copydesk.search.hits import Focus, Hit
from copydesk.storage import Database, UnitOfWork
from copydesk.values import ABSENT

if TYPE_CHECKING:
    from copydesk.links.staged import Edits
    from copydesk.links.survey import Survey

Revision = tuple[Item | None, Item]
"""A page as a step first read it, if it existed, and as the step left it."""
Screen = Callable[[Any, str, Any], Any]
"""Takes a value, what to call it and what it was before. Returns what may be staged, or raises."""


class Draft:
    """The site with the run's staged changes on top, within the reach of the run's user.

    Writes stay in memory, and are staged together when the step succeeds. A page stays as it was first
    read, so that a person's later edit is merged with the agent's instead of being overwritten.
    """

    def __init__(
        self,
        database: Database,
        actor: Callable[[], Actor],
        conversation_id: UUID,
        *,
        space: SpaceName,
        writable: bool,
        screen: Screen,
        search: Callable[[Reach, str, int, Focus], list[Hit]],
    ) -> None:
        self._database = database
        self._actor = actor
        self._space = space
        self._conversation_id = conversation_id
        self._screen = screen
        self._search = search
        self._writable = writable
        self._read: dict[UUID, Item] = {}
        self._pages: dict[UUID, Item] = {}
        self._schemas: dict[str, Schema] = {}
        self._edits: Edits | None = None

    def find(self, path: str) -> Item | None:
        path = clean_path(path)
        if not self._reach.covers(path):
            return None
        for page in self._pages.values():
            if page.path == path and not page.deleted:
                return page
        with self._database.read() as uow:
            found = self._staged_page(uow, path)
        if found is None or found.id in self._pages:
            return None
        self._read[found.id] = self._pages[found.id] = found
        return found

    def get(self, path: str) -> Item:
        if page := self.find(path):
            return page
        raise NotFound(f"There is no page at {path}. List or search the content to find its path.")

    def titles(self, under: str = "/") -> dict[str, str]:
        """The title of every page at or below a path, by path."""
        reach = self._reach.under(clean_path(under))
        with self._database.read() as uow:
            places = {heading.id: (heading.path, heading.title) for heading in uow.content.headings(reach)}
            places |= self._moved(uow, places.keys(), reach)
        return {path: title for path, title in sorted(places.values()) if path and reach.covers(path)}

    def children(self, path: str) -> list[Item]:
        """The pages directly below a path, by path."""
        paths = direct_children(self.titles(path), clean_path(path))
        with self._database.read() as uow:
            if not uow.change_sets.pending_of(self._conversation_id):  # Then one query will do.
                for page in uow.content.at_paths(self._reach, paths).values():
                    if page.id not in self._pages:
                        self._read[page.id] = self._pages[page.id] = page
        held = {page.path: page for page in self._pages.values() if not page.deleted}
        return [child for each in paths if (child := held.get(each) or self.find(each))]

    def search(
        self,
        query: str,
        take: int = 10,
        space: ReadableSpace | None = None,
        *,
        among: Collection[str] | None = None,
        field: str | None = None,
    ) -> list[Hit]:
        """Searches the text as it is saved, without staged edits. By default, in the run's own space.

        `among` names the only paths to search. With a `field`, each hit's passage is taken from that one.
        """
        reach, focus = self._actor().reach(space or self._space), Focus(field=field)
        if among is not None:
            # By their folders, since a query that names each page is slow to build.
            paths = set(map(clean_path, among))
            folders = sorted({path.rpartition("/")[0] or "/" for path in paths})
            reach = Reach(reach.space, tuple(root for each in folders for root in reach.under(each).roots))
            with self._database.read() as uow:
                near = uow.content.headings(reach)
            focus = Focus(ids={each.id for each in near if each.path in paths}, depth=len(near), field=field)
        hits = self._search(reach, query, take, focus)
        with self._database.read() as uow:
            moved = self._moved(uow, {hit.id for hit in hits})
        hits = [dataclasses.replace(hit, path=moved[hit.id][0]) if hit.id in moved else hit for hit in hits]
        return [hit for hit in hits if hit.path]

    def content_types(self) -> list[dict[str, Any]]:
        """Each type's name and fields, as JSON."""
        with self._database.read() as uow:
            return [schema.document() for schema in all_schemas(uow)]

    def set_field(self, path: str, field: str, value: Any) -> None:
        """The value must suit the page's type. A field that is not declared keeps the type it has."""
        page = self._editable(path)
        before = page.fields.get(field, ABSENT)
        value = self._schema(page.type).fit(field, value, page.fields, self._type_at, guess=True)
        check_fields(with_field(page.fields, field, value))
        if before is ABSENT:
            self._require_unredacted(field, "the field's name")
        fields = with_field(page.fields, field, self._screen(value, f"the new {field}", before))
        self._pages[page.id] = dataclasses.replace(page, fields=fields)

    def create(self, path: str, fields: Mapping[str, Any], type: str = PAGE) -> Item:
        path = self._free(path)
        self._require_unredacted(path, "the page's path")
        with self._database.read() as uow:
            schema = known_schema(uow, type)
        screened = self._screen(schema.new_fields(fields, self._type_at), "the new page", BLANK_FIELDS)
        page = Item(id=uuid4(), space=self._reach.space, path=path, type=schema.alias, fields=screened)
        self._pages[page.id] = page
        return page

    def move(self, path: str, new_path: str, redirect: bool = False) -> list[str]:
        """Move a page and all below it, and return their new paths.

        With `redirect`, each keeps its old address in a field. That can also be asked for a move just made.
        """
        moved = self._plan_move(path, new_path, redirect)
        self._pages |= {page.id: page for page in moved}
        return [page.path for page in moved]

    def delete(self, path: str) -> None:
        """Delete one page. Those below it stay."""
        page = self._editable(path)
        self._pages[page.id] = dataclasses.replace(page, deleted=True)

    def links(self, path: str) -> list[Link]:
        """The links in a page, checked. This and the next two raise `Conflict` while the index lags."""
        page = self.get(path)
        with self._surveying() as survey_with:
            survey = survey_with([])
            return [survey.link(each) for each in survey.outgoing(page)]

    def links_to(self, path: str) -> list[Link]:
        """The links in other pages that lead to this one."""
        page = self.get(path)
        with self._surveying() as survey_with:
            survey = survey_with([])
            return [survey.link(each) for each in survey.incoming([page])]

    def links_broken_by(self, path: str, new_path: str | None = None, redirect: bool = False) -> list[Link]:
        """Those that a move would break, or without a new path a delete. Nothing is changed."""
        if new_path is None:
            after = [dataclasses.replace(self._editable(path), deleted=True)]
        else:
            after = self._plan_move(path, new_path, redirect)
        with self._surveying() as survey_with:
            return survey_with([]).broken_in(survey_with(after), [self._pages[page.id] for page in after])

    @property
    def _reach(self) -> Reach:
        """Asked afresh, since an admin may narrow it while a step is under way."""
        return self._actor().reach(self._space)

    def _plan_move(self, path: str, new_path: str, redirect: bool) -> list[Item]:
        path, new_path = page_path(path), page_path(new_path)
        if is_within(new_path, path):
            raise InvalidInput(f"{path} cannot move into itself. Choose a path outside it.")
        self._require_unredacted(new_path, "the new path", path)
        paths = self.titles(path)
        if not (moved := self._moved_already(path, new_path) if redirect and not paths else []):
            pages = [self._editable(each) for each in paths or [path]]
            moved = [
                dataclasses.replace(p, path=self._free(new_path + p.path.removeprefix(path))) for p in pages
            ]
        return self._with_redirects(moved) if redirect else moved

    def _moved_already(self, path: str, new_path: str) -> list[Item]:
        pages = [self._editable(each) for each in self.titles(new_path)]
        with self._database.read() as uow:
            saved = _saved_paths(uow, pages)
        return [page for page in pages if saved.get(page.id) == path + page.path.removeprefix(new_path)]

    def _with_redirects(self, pages: list[Item]) -> list[Item]:
        """From the path that is saved, the only one that readers know. No type or guardrail has a say."""
        from copydesk.links.indexing import caught_up
        from copydesk.links.redirects import with_redirects

        with caught_up(self._database) as (uow, _):
            return with_redirects(uow, pages, _saved_paths(uow, pages))

    @contextlib.contextmanager
    def _surveying(self) -> Iterator[Callable[[list[Item]], "Survey"]]:
        """Gives what makes a survey of the site as staged, with some more pages on top."""
        from copydesk.links.indexing import caught_up
        from copydesk.links.layout import read_layout
        from copydesk.links.staged import Edits, index_staged, staged_surveys

        reach, self._edits = self._reach, self._edits or Edits()
        index_staged(self._database, self._conversation_id, if_staged)
        with caught_up(self._database) as (uow, is_current):
            if not is_current:
                raise Conflict("The link index is still reading the site's pages. Ask again in a minute.")
            pending = uow.change_sets.pending_of(self._conversation_id)
            self._edits.update({page.id: page for _, page in revisions(self)}, read_layout(uow))
            yield staged_surveys(uow, reach, pending.id if pending else None, self._edits, if_staged)

    def _schema(self, alias: str) -> Schema:
        if alias not in self._schemas:
            with self._database.read() as uow:
                self._schemas[alias] = schema_of(uow, alias)
        return self._schemas[alias]

    def _type_at(self, path: str) -> str | None:
        page = self.find(path)
        return page.type if page else None

    def _editable(self, path: str) -> Item:
        self._require_writer()
        return self.get(path)

    def _free(self, path: str) -> str:
        self._require_writer()
        path = page_path(path)
        self._actor().require_path(self._reach.space, path)
        if self.find(path):
            raise Conflict(f"There is already a page at {path}. Choose another path.")
        return path

    def _require_unredacted(self, name: str, what: str, before: str | None = None) -> None:
        if self._screen(name, what, before) != name:
            raise InvalidInput(f"A guardrail would redact part of {what}. Choose another.")

    def _require_writer(self) -> None:
        self._actor().require(Right.EDIT)
        if not self._writable:
            raise Forbidden("This workflow may only read. Add 'content-write' to its scopes.")

    def _staged_page(self, uow: UnitOfWork, path: str) -> Item | None:
        pending = uow.change_sets.pending_of(self._conversation_id)
        if pending and (arrival := uow.change_sets.arrival(pending.id, self._reach.space, path)):
            return as_staged(uow, pending.id, arrival)
        page = uow.content.at_paths(self._reach, [path]).get(path)
        if page and pending:
            page = with_changes(page, uow.change_sets.changes_of(pending.id, page.id))
        return page if page and page.path == path and not page.deleted else None

    def _moved(
        self, uow: UnitOfWork, ids: Collection[UUID], into: Reach | None = None
    ) -> dict[UUID, tuple[str, str]]:
        """The path and title of those that the run has placed or removed, and of any put `into` a reach.

        A removed one has no path.
        """
        staged = {}
        if pending := uow.change_sets.pending_of(self._conversation_id):
            placed = uow.change_sets.placed(pending.id, ids)
            placed |= uow.change_sets.arriving(pending.id, into) if into else set()
            staged = {each: self._pages.get(each) or if_staged(uow, pending.id, each) for each in placed}
        roots = into.roots if into else ()
        held = (p for each, p in self._pages.items() if p.path.startswith(roots) or each in ids)
        return {p.id: ("" if p.deleted else p.path, p.title) for p in (*staged.values(), *held) if p}


def revisions(draft: Draft) -> list[Revision]:
    """What a draft holds for staging. Not a method, because plugins see the draft's methods."""
    read = draft._read
    return [(read.get(page.id), page) for page in draft._pages.values() if page is not read.get(page.id)]


def put_away(draft: Draft) -> list[dict[str, Any]]:
    """A draft as JSON, for a step that pauses."""
    return [
        ({"read": schemas.dump(read)} if read else {}) | ({} if page is read else {"now": schemas.dump(page)})
        for page in draft._pages.values()
        for read in [draft._read.get(page.id)]
    ]


def take_up(draft: Draft, stored: Sequence[Mapping[str, Any]]) -> None:
    for states in stored:
        pages = {name: schemas.load(Item, state, "A paused step's page") for name, state in states.items()}
        for name, page in pages.items():
            draft._actor().require_path(page.space, page.path)
            draft._pages[page.id] = page
            if name == "read":
                draft._read[page.id] = page


def go_back(draft: Draft, stored: Sequence[Mapping[str, Any]]) -> None:
    """To how it was when it was put away."""
    draft._pages.clear()
    draft._read.clear()
    draft._edits = None
    take_up(draft, stored)


def screened_by(draft: Draft, screen: Screen) -> Draft:
    """The very same pages, for a writer with other guardrails."""
    view = copy.copy(draft)
    view._screen, view._edits = screen, None
    return view


def _saved_paths(uow: UnitOfWork, pages: Sequence[Item]) -> dict[UUID, str]:
    return {page.id: page.path for page in uow.content.by_ids([page.id for page in pages]).values()}
