"""The management API. Its OpenAPI document comes from the same schemas that check its requests."""

import functools
import importlib.metadata
from collections.abc import Sequence
from typing import Any

from apispec.ext.marshmallow import MarshmallowPlugin
from flask import Flask, has_request_context, request
from flask_smorest import Api

from copydesk.definitions.kinds import KINDS
from copydesk.describing import describe_own_fields
from copydesk.public_address import public_address
from copydesk_web.agui import routes as agui
from copydesk_web.api import (
    accounts,
    agents,
    anonymising,
    audit,
    changesets,
    chat,
    connections,
    content,
    definitions,
    delivery,
    deploy,
    evals,
    links,
    media,
    memories,
    mounts,
    own_account,
    plugin_routes,
    runs,
    search,
    sessions,
    sources,
    versions,
    webhooks,
)
from copydesk_web.api.naming import SchemaNames
from copydesk_web.api.routing import BASE, UMBRACO_BASE
from copydesk_web.context import site

BASES = ("/api/", UMBRACO_BASE)

_PROBLEM = {
    "description": "Problem details (RFC 9457).",
    "content": {"application/problem+json": {"schema": {"type": "object", "required": ["title", "status"]}}},
}


def register(app: Flask) -> None:
    shared = [
        agents.routes,
        chat.routes,
        agui.routes,
        versions.routes,
        audit.routes,
        connections.routes,
        evals.routes,
        *map(definitions.routes_for, KINDS),
    ]
    ours = [
        module.routes
        for module in (
            accounts,
            anonymising,
            own_account,
            memories,
            sessions,
            content,
            media,
            sources,
            search,
            links,
            delivery,
            webhooks,
            mounts,
            runs,
            changesets,
            deploy,
        )
    ]
    registry = app.extensions["copydesk"].registry
    of_plugins = [definitions.routes_for(kind) for kind in registry.kinds.values() if kind not in KINDS]
    # Those come last, so that a plugin's class cannot take a name from one of our schemas.
    every = [*shared, *ours, *of_plugins]
    for routes in every:
        is_taken = routes.name in app.blueprints  # A plugin's kind may be named as some pages are.
        app.register_blueprint(routes, url_prefix=BASE, name=routes.name + "_api" * is_taken)
    for routes in shared:
        app.register_blueprint(routes, url_prefix=UMBRACO_BASE, name=f"umbraco_{routes.name}")
    described = [*((BASE, routes) for routes in every), *plugin_routes.mount(app, registry)]
    document = functools.cache(lambda: _document(described))
    app.add_url_rule(f"{BASE}/openapi.json", "openapi", lambda: document() | _servers())


def _servers() -> dict[str, Any]:
    """Without any, a client looks for the routes at the root of the document's host."""
    root = has_request_context() and (public_address(site().config) or request.script_root)
    return {"servers": [{"url": str(root)}]} if root else {}


def _document(described: Sequence[plugin_routes.Mounted]) -> dict[str, Any]:
    """Made when it is first asked for, on an app of its own: few servers ever need its megabytes."""
    app = Flask(__name__)
    app.config.update(
        API_TITLE="Copydesk",
        API_VERSION=importlib.metadata.version("copydesk"),
        OPENAPI_VERSION="3.1.0",
        API_SPEC_OPTIONS={
            "security": [{"token": []}],
            "components": {
                "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
                "responses": {"DEFAULT_ERROR": dict(_PROBLEM), "BAD_REQUEST": dict(_PROBLEM)},
            },
        },
    )
    api = Api(app, spec_kwargs={"marshmallow_plugin": MarshmallowPlugin(SchemaNames())})
    api.ma_plugin.converter.add_attribute_function(describe_own_fields)
    for prefix, routes in described:
        api.register_blueprint(routes, url_prefix=prefix)
    document: dict[str, Any] = api.spec.to_dict()
    return document
