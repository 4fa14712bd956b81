"""The links that work on the saved site, and would not once a change set is applied."""

from collections.abc import Collection

from copydesk.accounts.actor import Actor
from copydesk.changesets.changes import Change, ChangeKind, ChangeSet
from copydesk.changesets.concerns import Rewording, examples
from copydesk.changesets.findings import Concern
from copydesk.changesets.staged_pages import if_staged
from copydesk.content.reach import SITE, Reach
from copydesk.links.atlas import Atlas
from copydesk.links.keys import parse
from copydesk.links.link import REDIRECT_FIELDS
from copydesk.links.staged import Edits, staged_surveys
from copydesk.links.survey import Survey
from copydesk.storage import UnitOfWork
from copydesk.wording import count

_ADDRESS_FIELDS = ("permalink", "slug", "url", *REDIRECT_FIELDS)


def may_break_links(change: Change, rewording: Rewording) -> bool:
    return _displaces(change) or rewording.may_lose_anchors or bool(rewording.new_links)


class LinkCheck:
    """Sees as much of the site as the set's author does."""

    def __init__(self, uow: UnitOfWork, change_set: ChangeSet, space: str) -> None:
        author = uow.accounts.user(change_set.user_id)
        reach = Actor(author).reach() if author and space == SITE else Reach(space)
        self._uow, self._set_id = uow, change_set.id
        self._saved = Survey(Atlas(uow, space), reach)
        self._staged = staged_surveys(uow, reach, change_set.id, Edits(), if_staged)([])

    def concerns(self, change: Change, rewording: Rewording) -> list[Concern]:
        found = []
        if broken := self._added_and_broken(change, rewording.new_links):
            text = f"Adds {count(len(broken), 'broken link')}."
            found.append(Concern("breaksLinks", text, examples(sorted(broken))))
        saved = self._uow.content.by_ids([change.item_id]).get(change.item_id)
        if saved and (_displaces(change) or rewording.may_lose_anchors):
            links = self._saved.broken_in(self._staged, [saved])
            if links := [link for link in links if _displaces(change) or parse(link.target).anchor]:
                text = f"Breaks {count(len(links), 'link')}."
                found.append(Concern("breaksLinks", text, pages=examples(link.path for link in links)))
        return found

    def _added_and_broken(self, change: Change, added: Collection[str]) -> set[str]:
        page = if_staged(self._uow, self._set_id, change.item_id) if added else None
        return {
            target.written
            for _, target, verdict in (self._staged.outgoing(page) if page else ())
            if verdict.status == "broken" and target.field == change.field and target.address in added
        }


def _displaces(change: Change) -> bool:
    return change.kind in (ChangeKind.MOVE, ChangeKind.DELETE) or change.field in _ADDRESS_FIELDS
