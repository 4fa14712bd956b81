"""What else has a stake in a page."""

from copydesk.accounts.actor import Actor
from copydesk.changesets.access import reaches_of
from copydesk.changesets.changes import Summary
from copydesk.content.items import Item
from copydesk.sources.definition import connected_sources
from copydesk.sources.report import read_standing
from copydesk.storage import UnitOfWork

MAX_SETS = 20


def source_names(uow: UnitOfWork, page: Item) -> list[str]:
    origins = {tie.origin for tie in uow.ties.of_item(page.id) if not tie.is_gone}
    sources = connected_sources(uow) if origins else []
    return [source.name for source in sources if read_standing(uow, source.id).origin in origins]


def pending_sets(uow: UnitOfWork, actor: Actor, page: Item) -> list[Summary]:
    return uow.change_sets.proposing(page.id, reaches_of(actor), MAX_SETS)
