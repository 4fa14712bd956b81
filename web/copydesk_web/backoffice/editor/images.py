"""Choosing an image from the media, to put in a text."""

import re
from urllib.parse import quote
from uuid import UUID

from flask import render_template
from markupsafe import escape

from copydesk.content.items import MEDIA, Item
from copydesk.content.store import Sieve
from copydesk.merging.diff import as_text
from copydesk_web.backoffice.editor.routes import editor, space_of
from copydesk_web.backoffice.pages import query
from copydesk_web.context import actor, site

MAX_OFFERED = 60


@editor.get("/content/<uuid:item_id>/images")
def images(item_id: UUID) -> str:
    space = space_of(site().content.get_even_if_binned(actor(), item_id))
    found = site().tree.sifted(actor(), "/", space, Sieve(text=query("q"), type=MEDIA), 0, MAX_OFFERED)
    offered = [
        (node.item, _markup(node.item, query("as") == "html"))
        for node in found.items
        if node.item and _media_type(node.item).startswith("image/")
    ]
    return render_template("editor/images.html", offered=offered, is_cut=found.total > MAX_OFFERED)


def _media_type(item: Item) -> str:
    return item.file.media_type if item.file else as_text(item.fields.get("media_type", ""))


def _markup(item: Item, is_html: bool) -> str:
    """An image that is kept at its source goes by its address there."""
    elsewhere = "" if item.file else as_text(item.fields.get("url", ""))
    address = quote(elsewhere, safe=":/?&=%#+,") or quote(item.path)
    alt = " ".join(as_text(item.fields.get("alt", "")).split())
    if is_html:
        return f'<img src="{escape(address)}" alt="{escape(alt)}">'
    return "![{}]({})".format(re.sub(r"[\\\[\]]", r"\\\g<0>", alt), address)
