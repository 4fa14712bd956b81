"""Taking out of the waiting parcels what later ones have overtaken."""

from uuid import UUID

from copydesk.sources.queue import Parcel, save_parcel, waiting_parcels
from copydesk.storage import UnitOfWork


def settled_parcels(uow: UnitOfWork, source_id: UUID) -> dict[int, Parcel]:
    """What has been undone must not go live for a moment, nor an old status follow a newer one."""
    waiting = waiting_parcels(uow, source_id)
    unborn = {key for parcel in waiting.values() for key in parcel.new}
    undone: dict[UUID | None, set[str]] = {}
    with_later_status: set[str] = set()
    for number, parcel in reversed(waiting.items()):
        overtaken = with_later_status if parcel.status else undone.get(parcel.change_set_id, set())
        kept = {key: version for key, version in parcel.versions.items() if key not in overtaken}
        if parcel.status:
            with_later_status |= parcel.versions.keys()
        elif parcel.is_undo:
            undone[parcel.change_set_id] = set(parcel.versions)
        # The parcel that was to create a page may be held back, or overtaken.
        new = [key for key in parcel.versions if key in unborn]
        versions = parcel.versions if parcel.broke_off and not parcel.status else kept
        if (versions, new) != (parcel.versions, parcel.new):
            parcel.versions, parcel.new = versions, new
            save_parcel(uow, number, parcel)
    return {number: parcel for number, parcel in waiting.items() if parcel.versions or parcel.keys}
