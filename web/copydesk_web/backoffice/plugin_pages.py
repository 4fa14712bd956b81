"""Mounting the pages that plugins offer."""

import functools

from flask import Blueprint, Flask

from copydesk.accounts.actor import Right
from copydesk.plugins.pages import Pages
from copydesk.plugins.registry import Registry
from copydesk_web.context import actor
from copydesk_web.lean_routes import LeanFlask


def prefix_of(pages: Pages) -> str:
    return f"/apps/{pages.id}"


def mount(app: Flask, registry: Registry) -> None:
    """Pages that cannot be mounted are reported, and leave the menu."""
    for key, pages in list(registry.pages.items()):
        name = f"app-{pages.id}"
        try:
            blueprint = pages.blueprint()
            if not isinstance(blueprint, Blueprint):
                raise TypeError(f"blueprint must return a Flask Blueprint, not {blueprint!r}")
            register = functools.partial(Flask.register_blueprint, url_prefix=prefix_of(pages), name=name)
            register(LeanFlask(__name__), blueprint)  # A fault must show before any of its routes is added.
            register(app, blueprint)
        except Exception as error:
            del registry.pages[key]
            cause = f"{type(error).__name__}: {str(error).rstrip('.')}"
            registry.problems.append(
                f"The pages {pages.id!r} were skipped: {cause}. Mend or remove their plugin."
            )
        else:
            if pages.admins_only:
                app.before_request_funcs.setdefault(name, []).insert(0, _require_admin)


def _require_admin() -> None:
    actor().require(Right.ADMINISTER)
