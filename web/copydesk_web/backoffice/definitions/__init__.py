"""Every kind of definition."""

from flask import Blueprint, render_template

definitions = Blueprint("definitions", __name__)


@definitions.get("/definitions", endpoint="kinds")
def _definitions_kinds() -> str:
    return render_template("base.html")


@definitions.get("/definitions/<kind>", endpoint="listing")
def _definitions_listing(kind: object) -> str:
    return render_template("base.html")


@definitions.get("/definitions/<kind>/new", endpoint="new")
def _definitions_new(kind: object) -> str:
    return render_template("base.html")


@definitions.get("/definitions/<kind>/<key>", endpoint="edit")
def _definitions_edit(kind: object, key: object) -> str:
    return render_template("base.html")


BLUEPRINTS = (definitions,)
