"""The blueprint that the editor's views share, and what each of their pages is drawn with."""

from typing import Any

from flask import Blueprint, render_template, url_for

from copydesk.accounts.actor import SpaceName
from copydesk.content.items import MEDIA, Item
from copydesk.content.reach import KNOWLEDGE, SITE
from copydesk.content.tree import ancestry
from copydesk_web.backoffice.editor.slots import label_for
from copydesk_web.backoffice.pages import may
from copydesk_web.context import actor

editor = Blueprint("editor", __name__)


def address_of(page: Item, view: str = "edit", **arguments: Any) -> str:
    return url_for(f"editor.{view}", item_id=page.id, **arguments)


def name_of(page: Item) -> str:
    return page.title.strip() or page.path.rpartition("/")[2]


def space_of(page: Item) -> SpaceName:
    return "private" if page.space == actor().private_space else "site"


def may_change(page: Item) -> bool:
    return may("edit") and page.space != KNOWLEDGE


def draw(template: str, page: Item, **values: Any) -> str:
    return render_template(
        f"editor/{template}.html",
        page=page,
        name=name_of(page),
        crumbs=_crumbs(page),
        here={
            "entityType": "media" if page.type == MEDIA else "document",
            "entityId": page.id,
            "path": page.path,
            "title": name_of(page),
        },
        may_change=may_change(page),
        may_publish=may("publish") and page.space == SITE,
        address_of=address_of,
        label_for=label_for,
        **values,
    )


def _crumbs(page: Item) -> list[tuple[str, str]]:
    if page.space == KNOWLEDGE:  # It has no tree.
        return [("Knowledge", url_for("browse.search", space=KNOWLEDGE))]
    top, space = ("Private", "private") if space_of(page) == "private" else ("Content", None)
    return [
        (path.rpartition("/")[2] or top, url_for("browse.tree", under=path, space=space))
        for path in ancestry(page.path)[:-1]
    ]
