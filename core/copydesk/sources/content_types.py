"""Creating the content types that a source's entries have."""

from copydesk.accounts.actor import Actor
from copydesk.content.types import CONTENT_TYPE
from copydesk.definitions.belonging import built_in_id
from copydesk.definitions.service import Definitions
from copydesk.errors import Conflict, Forbidden, InvalidInput
from copydesk.sources.report import SyncReport
from copydesk.sources.source import Source


def add_missing_types(definitions: Definitions, actor: Actor, source: Source, report: SyncReport) -> None:
    """One that exists is the admin's, and stays. Ids are the same on every site, so that they deploy."""
    for document in source.content_types():
        alias = str(document["alias"])
        if not definitions.find(actor, CONTENT_TYPE, alias):
            fixed_id = str(built_in_id(CONTENT_TYPE.name, alias.casefold()))
            try:
                definitions.create(actor, CONTENT_TYPE, {"id": fixed_id, **document})
            except (Conflict, Forbidden, InvalidInput) as error:
                report.warn(f"The content type {alias!r} was not created. {error.message}")
