"""What waits to be pushed. It is noted in the transaction that changes the pages."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from uuid import UUID

from copydesk import schemas
from copydesk.accounts.actor import Actor, Right
from copydesk.content.events import Event
from copydesk.content.items import Item, Status
from copydesk.content.paths import is_within
from copydesk.content.reach import SITE
from copydesk.definitions.definition import Definition
from copydesk.sources.definition import ConnectedSource, connected_sources
from copydesk.sources.place import is_knowledge
from copydesk.sources.report import read_standing
from copydesk.storage import UnitOfWork
from copydesk.values import now

DUE = "push-due"
PARCELS = "push:"
_TITLES = {
    "content.create": "Create",
    "content.edit": "Edit",
    "content.delete": "Delete",
    "content.restore": "Restore",
    "content.publish": "Publish",
    "content.schedule": "Schedule",
    "content.unpublish": "Unpublish",
}
_STATUSES: dict[str, Status] = {
    "content.publish": "published",
    "content.schedule": "scheduled",
    "content.unpublish": "draft",
}


@dataclass(kw_only=True)
class Parcel:
    """The pages of one event, on their way to one source."""

    title: str
    user_name: str
    change_set_id: UUID | None = None
    is_undo: bool = False
    may_go_alone: bool = True
    """False if its author may not publish. What is pushed is live, so someone who may must send it."""
    versions: dict[str, int]
    """By each page's id. One that has gone out is removed."""
    new: list[str] = field(default_factory=list)
    """The pages that the source is to create if it lacks them."""
    status: Status | None = None
    publish_at: datetime | None = None
    keys: list[str] = field(default_factory=list)
    """The entries that have been written, until the source has finished the push."""
    broke_off: bool = False
    """Set while it is being sent, and left so if a write may have arrived without an answer."""


def parcels_topic(source_id: UUID) -> str:
    return f"{PARCELS}{source_id}"


def queue_pushes(uow: UnitOfWork, event: Event) -> None:
    # A source keeps its own schedule, which someone there may have cancelled.
    if not (event.change_set_id or event.action in _TITLES) or event.is_timed:
        return
    origins = {source.id: (source, read_standing(uow, source.id).origin) for source in connected_sources(uow)}
    pulled = [(source, origin) for source, origin in origins.values() if origin and not is_knowledge(origin)]
    pages = [page for page in event.pages if page.space == SITE]
    for source, origin in pulled:
        tied = uow.ties.by_items(origin, [page.id for page in pages])
        own = [page for page in pages if page.id in tied or _home_of(page, [s for s, _ in pulled]) is source]
        # A page may take the place that another leaves, and a child needs its parent.
        own.sort(key=lambda page: (not page.deleted, page.id not in tied, page.path))
        if parcel := own and _parcel(event, own):
            parcel.new += [] if parcel.status else _arriving(uow, own, source.body.root)
            uow.outbox.add(parcels_topic(source.id), schemas.dump(parcel))
            if parcel.may_go_alone and source.body.push_at_once:
                note_due(uow, source.id)


def queue_the_rest(uow: UnitOfWork, actor: Actor, source_id: UUID, origin: str) -> None:
    """The edits that no parcel holds, such as those from before the source was connected."""
    queued = {pair for parcel in waiting_parcels(uow, source_id).values() for pair in parcel.versions.items()}
    if rest := dict(pair for pair in unsent_versions(uow, origin).items() if pair not in queued):
        parcel = Parcel(
            title="Edits from Copydesk", user_name=actor.user.username, may_go_alone=False, versions=rest
        )
        uow.outbox.add(parcels_topic(source_id), schemas.dump(parcel))


def note_due(uow: UnitOfWork, source_id: UUID, failures: int = 0) -> None:
    """Each failure doubles the wait, up to an hour."""
    wait = timedelta(seconds=min(5 * 2 ** min(failures, 20), 3600) if failures else 0)
    uow.outbox.add(DUE, {"sourceId": str(source_id), "at": (now() + wait).timestamp(), "failures": failures})


def waiting_parcels(uow: UnitOfWork, source_id: UUID) -> dict[int, Parcel]:
    waiting = uow.outbox.waiting(parcels_topic(source_id))
    return {number: schemas.load(Parcel, payload, "A waiting push") for number, payload in waiting.items()}


def save_parcel(uow: UnitOfWork, number: int, parcel: Parcel) -> None:
    if parcel.versions or parcel.keys:
        uow.outbox.replace(number, schemas.dump(parcel))
    else:
        uow.outbox.remove(number)


def unsent_versions(uow: UnitOfWork, origin: str) -> dict[str, int]:
    return {str(item_id): version for item_id, version in uow.ties.unsent(origin).items()}


def awaited_removals(uow: UnitOfWork, ids: Collection[UUID]) -> Iterator[tuple[UUID, str]]:
    """Those of these deleted pages that a connected source still has, each with the source's alias."""
    for source in connected_sources(uow):
        ties = uow.ties.by_items(read_standing(uow, source.id).origin or "", ids)
        yield from ((item_id, source.alias) for item_id, tie in ties.items() if not tie.is_gone)


def _arriving(uow: UnitOfWork, pages: list[Item], root: str) -> list[str]:
    """Those that have moved in from outside, or are back from the bin after another took their key."""
    pasts = uow.content.at_versions({page.id: page.version - 1 for page in pages if page.version > 1})
    return [str(item_id) for item_id, past in pasts.items() if past.deleted or not is_within(past.path, root)]


def _home_of(page: Item, sources: list[Definition[ConnectedSource]]) -> Definition[ConnectedSource] | None:
    """Where a new page goes: the source with the deepest root above it, and of those the oldest."""
    above = [source for source in sources if is_within(page.path, source.body.root) and not page.file]
    return min(above, key=lambda source: (-len(source.body.root), source.created_at), default=None)


def _parcel(event: Event, pages: list[Item]) -> Parcel:
    status, what = _STATUSES.get(event.action), pages[0].path if len(pages) == 1 else f"{len(pages):,} pages"
    return Parcel(
        title=event.title or f"{_TITLES.get(event.action, 'Change')} {what}",
        user_name=event.actor.user.username,
        change_set_id=event.change_set_id,
        is_undo=event.action == "changeset.undo",
        # The token that made the change was allowed to, so only the person's own rights count here.
        may_go_alone=Actor(event.actor.user).decide(Right.PUBLISH).allowed,
        versions={str(page.id): page.version for page in pages},
        new=[str(page.id) for page in pages if page.version == 1 and not status],
        status=status,
        publish_at=pages[0].scheduled_at if status == "scheduled" else None,
    )
