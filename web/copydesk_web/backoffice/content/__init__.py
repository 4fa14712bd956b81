"""Finding content: the tree, search, media, the bin and links."""

from flask import Blueprint, render_template

content = Blueprint("browse", __name__)


@content.get("/content", endpoint="tree")
def _content_browse() -> str:
    return render_template("base.html")


@content.get("/search", endpoint="search")
def _content_search() -> str:
    return render_template("base.html")


@content.get("/media", endpoint="media")
def _content_media() -> str:
    return render_template("base.html")


@content.get("/bin", endpoint="bin")
def _content_bin() -> str:
    return render_template("base.html")


@content.get("/links", endpoint="links")
def _content_links() -> str:
    return render_template("base.html")


BLUEPRINTS = (content,)
