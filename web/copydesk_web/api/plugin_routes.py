"""The JSON routes that plugins declare, and their mounting at `/api/ID`."""

import functools
import typing
from collections.abc import Callable, Sequence
from typing import Any, Literal

from flask import Flask

from copydesk import schemas
from copydesk.accounts.actor import TokenScope
from copydesk.plugins.pages import Api
from copydesk.plugins.registry import Registry
from copydesk.values import Listing
from copydesk_web.api import routing
from copydesk_web.api.routing import Decorator, Paging, View, json_body, partial_schema
from copydesk_web.lean_routes import LeanFlask

Method = Literal["GET", "POST", "PUT", "PATCH", "DELETE"]
Mounted = tuple[str, routing.Routes]
"""Routes, after the prefix of their addresses."""


class Routes:
    """A group of a plugin's JSON routes. A narrowed token reaches them only if it has one of the `scopes`.

    routes = Routes("terms", description="The glossary.", scopes=["content"])

    @routes.on("POST", "/terms", body=Term, gives=Term, status=201)
    def add(body: Term) -> Term: ...
    """

    def __init__(self, name: str, *, description: str, scopes: Sequence[TokenScope] = ()) -> None:
        known = typing.get_args(TokenScope)
        if not set(scopes) <= set(known):
            raise ValueError(f"scopes must be a list of some of {', '.join(known)}, unlike {scopes!r}")
        self._name = name
        self._description = description
        self._scopes = tuple(scopes)
        self._additions: list[Callable[[routing.Routes], None]] = []
        self._by_api: dict[str, routing.Routes] = {}

    def on(
        self,
        method: Method,
        rule: str,
        *,
        query: type | None = None,
        body: type | None = None,
        fields: type | None = None,
        gives: Any = None,
        status: int = 200,
    ) -> Callable[[View], View]:
        """Serve a view at a Flask rule. Its docstring is its summary in the OpenAPI document.

        `query`, `body` and `fields` are dataclasses, and each gives the view an argument of that name. The
        first two are checked and built. `fields` is the body as it was sent, for a view that must know which
        keys it has, and checks them itself. A view whose `body` is `bytes` reads the request itself.

        `gives` is what the view returns: a dataclass; `list[DATACLASS]`, which is paged as `{total, items}`;
        the media type of a Flask response; or None, for 204.
        """
        if method not in typing.get_args(Method):
            raise ValueError(f"A method must be one of {', '.join(typing.get_args(Method))}, not {method!r}")

        def add(view: View, routes: routing.Routes) -> None:
            is_listing = typing.get_origin(gives) is list
            taken = {
                "query": query,
                "body": None if body is bytes else body,
                "paging": Paging if is_listing else None,
            }
            names = [name for name, shape in taken.items() if shape]

            @functools.wraps(view)
            def serve(*built: Any, **in_path: Any) -> Any:
                given: dict[str, Any] = dict(zip(names, built, strict=True))
                if fields:
                    given["fields"] = json_body()
                paging = given.pop("paging", None)
                answer = view(**in_path, **given)
                if paging:
                    return Listing(len(answer), answer[paging.skip : paging.skip + paging.take])
                return answer if gives else ("", 204)

            decorators = [routes.on(method, rule)]
            decorators += [
                routes.body(shape) if name == "body" else routes.query(shape)
                for name, shape in taken.items()
                if shape
            ]
            if body is bytes:
                decorators.append(routes.takes_file())
            if fields:
                sent = schemas.schema_for(fields)
                decorators.append(routes.takes_json(sent if method == "POST" else partial_schema(sent)))
            decorators.append(_answering(routes, gives, status))
            functools.reduce(lambda inner, decorate: decorate(inner), reversed(decorators), serve)

        def declare(view: View) -> View:
            self._additions.append(functools.partial(add, view))
            self._by_api.clear()
            return view

        return declare

    def _built(self, api_id: str) -> routing.Routes:
        if api_id not in self._by_api:
            name = f"{api_id}:{self._name}"  # None of ours has a colon.
            routes = routing.Routes(name, __name__, description=self._description, scopes=self._scopes)
            for add in self._additions:
                add(routes)
            self._by_api[api_id] = routes
        return self._by_api[api_id]


def _answering(routes: routing.Routes, gives: Any, status: int) -> Decorator[Any]:
    if gives is None:
        return routes.documents(204)
    if isinstance(gives, str):
        return routes.streams() if gives == "text/event-stream" else routes.gives_file(gives)
    if typing.get_origin(gives) is list:
        return routes.lists(*typing.get_args(gives))
    return routes.gives(gives, status)


def mount(app: Flask, registry: Registry) -> list[Mounted]:
    """An API that cannot be mounted is reported, and adds no route."""
    mounted: list[Mounted] = []
    for key, api in list(registry.apis.items()):
        try:
            groups = _tried(api)
        except Exception as error:
            del registry.apis[key]
            cause = f"{type(error).__name__}: {str(error).rstrip('.')}"
            registry.problems.append(f"The API {api.id!r} was skipped: {cause}. Mend or remove its plugin.")
        else:
            mounted += groups
    for prefix, routes in mounted:
        app.register_blueprint(routes, url_prefix=prefix)
    return mounted


def _tried(api: Api) -> list[Mounted]:
    """On an app of their own, so that a fault shows before any route is served."""
    trial, groups = LeanFlask(__name__), []
    for declared in api.routes():
        if not isinstance(declared, Routes):
            raise TypeError(f"routes must return a list of kit.Routes, not of {declared!r}")
        prefix, routes = f"/api/{api.id}", declared._built(api.id)
        trial.register_blueprint(routes, url_prefix=prefix)
        groups.append((prefix, routes))
    return groups
