"""Mounting the routes of plugins whose addresses others have fixed."""

from flask import Blueprint, Flask

from copydesk.plugins.pages import FixedRoutes
from copydesk.plugins.registry import Registry
from copydesk_web.lean_routes import LeanFlask


def mount(app: Flask, registry: Registry) -> None:
    """After all others. Routes that cannot be mounted are reported, and none of them is added."""
    for key, routes in list(registry.routes.items()):
        try:
            app.register_blueprint(_tried(app, routes), name=routes.id)
        except Exception as error:
            del registry.routes[key]
            cause = f"{type(error).__name__}: {str(error).rstrip('.')}"
            registry.problems.append(
                f"The routes {routes.id!r} were skipped: {cause}. Mend or remove their plugin."
            )


def _tried(app: Flask, routes: FixedRoutes) -> Blueprint:
    blueprint, trial = routes.blueprint(), LeanFlask(__name__, static_folder=None)
    if not isinstance(blueprint, Blueprint):
        raise TypeError(f"blueprint must return a Flask Blueprint, not {blueprint!r}")
    trial.register_blueprint(blueprint)
    if taken := _addresses(trial) & _addresses(app):
        raise ValueError(f"{min(taken)} is taken")
    blueprint.scopes = tuple(routes.scopes)  # type: ignore[attr-defined]
    return blueprint


def _addresses(app: Flask) -> set[str]:
    return {rule.rule for rule in app.url_map.iter_rules()}
