"""What the page beside the copilot says is open."""

import contextlib
from dataclasses import dataclass

from flask import request

from copydesk.agents.access import Place
from copydesk.content.items import MEDIA, Item
from copydesk.definitions.references import as_id
from copydesk.errors import NotFound
from copydesk.values import storable
from copydesk_web.context import actor, site

SURFACE = "copilot"


@dataclass(frozen=True)
class Surroundings:
    place: Place
    page: Item | None
    name: str
    """The path or the title of whatever else is open."""

    @property
    def in_words(self) -> str:
        """For the agent, whose tools know pages by their paths."""
        if self.page:
            return f"the {'media item' if self.page.type == MEDIA else 'page'} {self.page.path}"
        if self.place.entity_type and self.name:
            return f"the {self.place.entity_type} “{self.name}”"
        return f"the {self.place.section} section" if self.place.section not in (None, SURFACE) else ""


def surroundings() -> Surroundings:
    section, entity_type, entity_id, path, title = (
        " ".join(storable(request.args.get(name, "")[:200]).split())
        for name in ("section", "entityType", "entityId", "path", "title")
    )
    page = None
    if item_id := as_id(entity_id):
        with contextlib.suppress(NotFound):  # It is something else, or beyond the user's reach.
            page = site().content.get(actor(), item_id)
    place = Place(surface_id=SURFACE, section=section or None, entity_type=entity_type or None)
    return Surroundings(place, page, path or title)
