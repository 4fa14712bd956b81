"""Recording what pages and their files now have in common, as the base of their next merge."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from copydesk.folders.files import ScannedFile
from copydesk.folders.progress import Progress, counted
from copydesk.folders.spool import Kept, in_batches
from copydesk.folders.store import Exchange, Source
from copydesk.storage import UnitOfWork
from copydesk.values import Fields


@dataclass(frozen=True, slots=True)
class NewBase:
    item_id: UUID
    file: str
    fields: Kept[Fields]
    imported: bool


def save_bases(
    uow: UnitOfWork, folder: str, bases: Sequence[NewBase], moment: datetime, progress: Progress
) -> None:
    for batch in in_batches(counted(bases, "Recording", progress), lambda base: base.fields.size):
        uow.folders.save_exchanges(
            [
                Exchange(
                    folder=folder,
                    item_id=base.item_id,
                    file=base.file,
                    fields=base.fields.get(),
                    imported=base.imported,
                    exchanged_at=moment,
                )
                for base in batch
            ]
        )


def save_sources(
    uow: UnitOfWork, files: Mapping[UUID, ScannedFile], moment: datetime, progress: Progress
) -> None:
    for batch in in_batches(
        counted(files.items(), "Keeping files", progress), lambda item: item[1].data.size
    ):
        uow.folders.save_sources(
            [
                Source(item_id=item_id, file=file.name, data=file.data.get(), imported_at=moment)
                for item_id, file in batch
            ]
        )
