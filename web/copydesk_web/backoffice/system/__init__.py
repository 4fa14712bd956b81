"""Plugins, sources, indexing and webhooks."""

from flask import Blueprint, render_template

system = Blueprint("system", __name__)


@system.get("/plugins", endpoint="plugins")
def _system_plugins() -> str:
    return render_template("base.html")


@system.get("/sources", endpoint="sources")
def _system_sources() -> str:
    return render_template("base.html")


@system.get("/indexing", endpoint="indexing")
def _system_indexing() -> str:
    return render_template("base.html")


@system.get("/webhooks", endpoint="webhooks")
def _system_webhooks() -> str:
    return render_template("base.html")


BLUEPRINTS = (system,)
