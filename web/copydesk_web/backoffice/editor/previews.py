"""A text as its readers would see it."""

import functools
from uuid import UUID

from flask import request, url_for
from markupsafe import Markup

from copydesk.content.items import Item
from copydesk.links.templates import Tags
from copydesk.values import storable
from copydesk_web.backoffice.editor.routes import editor
from copydesk_web.backoffice.rendering import MAX_CHARACTERS, page_html
from copydesk_web.context import actor, site

MAX_IMAGES = 100


@editor.post("/content/<uuid:item_id>/preview")
def preview(item_id: UUID) -> str:
    page = site().content.get_even_if_binned(actor(), item_id)
    return rendered(storable(request.form.get("text", "")), page)


def rendered(text: str, page: Item) -> Markup:
    with site().links.locating(actor(), page) as locate:

        @functools.cache
        def find_image(address: str) -> str | None:
            item = locate(address) if address and find_image.cache_info().misses <= MAX_IMAGES else None
            if item and item.file and item.file.media_type.startswith("image/"):
                return url_for("media.download", item_id=item.id)
            return None

        return page_html(_with_addresses(text[: MAX_CHARACTERS + 1]), find_image)


def _with_addresses(text: str) -> str:
    """A link to `{% page "/a" %}` would not be read as a link."""
    tags, parts, position = Tags(text), [], 0
    for start, end in list(tags.unread()):
        if text.endswith(("](", '="'), 0, start):
            form, address = tags.read(start, end)
            parts += [text[position:start], f"/{address.lstrip('/')}" if form == "rooted" else address]
            position = end
    return "".join([*parts, text[position:]])
