"""Writing an import into the site: one transaction, with a batch in memory at a time."""

import dataclasses

from copydesk.accounts.actor import Actor
from copydesk.content.history import add_versions
from copydesk.content.items import Item
from copydesk.content.reach import SITE, Reach
from copydesk.folders.importing import ImportPlan, Revision
from copydesk.folders.progress import Progress, counted
from copydesk.folders.remembering import save_bases, save_sources
from copydesk.folders.spool import in_batches
from copydesk.storage import UnitOfWork
from copydesk.values import now


def still_holds(uow: UnitOfWork, plan: ImportPlan) -> bool:
    """Whether nobody has since saved a page that it writes, or taken one of its paths."""
    read = {revision.id: revision.follows for revision in plan.revisions if revision.follows}
    return uow.folders.versions(read) == read and all(
        page.id in read
        for batch in in_batches([*plan.updated, *plan.created], _size)
        for page in uow.content.at_paths(Reach(SITE), [revision.path for revision in batch]).values()
    )


def save_import(uow: UnitOfWork, actor: Actor, folder: str, plan: ImportPlan, progress: Progress) -> None:
    saved = 0
    for batch in in_batches(counted(plan.revisions, "Saving", progress), _size):
        old = uow.content.by_ids([revision.id for revision in batch if revision.follows])
        pages = [_revised(old.get(each.id), each) for each in batch]
        saved += len(add_versions(uow, actor, pages, "content.import", saved_before=saved))
    moment = now()
    uow.folders.remove_exchanges(folder, plan.gone)
    save_bases(uow, folder, plan.bases, moment, progress)
    save_sources(uow, plan.sources, moment, progress)
    uow.folders.renew_sources(plan.same_sources, moment)


def _size(revision: Revision) -> int:
    return revision.fields.size


def _revised(old: Item | None, revision: Revision) -> Item:
    if old is None:
        return Item(id=revision.id, space=SITE, path=revision.path, fields=revision.fields.get())
    return dataclasses.replace(
        old, path=revision.path, fields=revision.fields.get(), deleted=revision.deleted
    )
