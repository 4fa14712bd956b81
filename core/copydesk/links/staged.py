"""Links as a run sees them: with its staged changes on top."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from uuid import UUID

from copydesk.content.items import Item
from copydesk.content.reach import Reach
from copydesk.links.addresses import ADDRESS_FIELDS
from copydesk.links.atlas import Atlas
from copydesk.links.survey import Survey
from copydesk.storage import UnitOfWork

_MAX_WORDS = 50


def staged_survey(
    uow: UnitOfWork,
    reach: Reach,
    set_id: UUID | None,
    in_memory: Mapping[UUID, Item],
    staged: Callable[[UUID], Item | None],
) -> Survey:
    """Reads only the staged pages that matter, since a sweep may have staged thousands."""
    placed = uow.links.staged_with_fields(set_id, ADDRESS_FIELDS) if set_id else set()
    unsaved = [page for item_id in placed - in_memory.keys() if (page := staged(item_id))]

    def mentioning(names: Collection[str]) -> Sequence[UUID]:
        # A link may escape any other character, but hardly these.
        words = {max(re.findall("[a-z0-9]*", name), key=len) for name in names}
        edited = (
            uow.links.staged_with_words(set_id, words if len(words) <= _MAX_WORDS else [""]) if set_id else ()
        )
        return [*in_memory, *placed, *edited]

    return Survey(Atlas(uow, reach.space, [*unsaved, *in_memory.values()], staged), reach, mentioning)
