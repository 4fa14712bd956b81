"""Editing one page."""

from flask import Blueprint, render_template

editor = Blueprint("editor", __name__)


@editor.get("/content/<uuid:item_id>", endpoint="edit")
def _editor_edit(item_id: object) -> str:
    return render_template("base.html")


@editor.get("/content/at", endpoint="at")
def _editor_at() -> str:
    return render_template("base.html")


@editor.get("/content/new", endpoint="new")
def _editor_new() -> str:
    return render_template("base.html")


BLUEPRINTS = (editor,)
