"""The OpenAPI document as a page to browse."""

import json
import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import cast

from flask import Blueprint, current_app, render_template, request
from markupsafe import Markup

from copydesk_web.backoffice.reference_fields import Field, Shapes
from copydesk_web.documents import Json

pages = Blueprint("reference", __name__)

_METHODS = ("get", "post", "put", "patch", "delete")


@dataclass(frozen=True, kw_only=True)
class Payload:
    """A request's body, or one answer."""

    title: str
    media_type: str = ""
    shape: Field | None = None


@dataclass(frozen=True, kw_only=True)
class Operation:
    method: str
    path: str
    tag: str
    summary: str
    description: str
    parameters: list[Field]
    payloads: list[Payload]
    curl: str

    @property
    def anchor(self) -> str:
        return "-".join(re.findall(r"\w+", f"{self.method} {self.path}".lower()))


# It is not under /api/v1, where a stranger gets a 401 instead of the sign-in page.
@pages.get("/api-reference")
def show() -> str:
    root, body = current_app.extensions.get("reference", (None, None))
    if root != request.root_url:  # The examples name it.
        body = Markup(_body())
        current_app.extensions["reference"] = request.root_url, body
    return render_template("reference.html", body=body)


def _body() -> str:
    document = cast(Json, current_app.view_functions["openapi"]())
    groups: dict[str, list[Operation]] = {}
    for operation in _operations(document):
        groups.setdefault(operation.tag, []).append(operation)
    return render_template(
        "reference_body.html",
        version=document["info"]["version"],
        groups=sorted(groups.items()),
        about={tag["name"]: tag.get("description", "") for tag in document.get("tags", [])},
    )


def _operations(document: Json) -> Iterator[Operation]:
    shapes = Shapes(document)
    for path, item in document["paths"].items():
        for method in filter(item.__contains__, _METHODS):
            spec = item[method]
            parameters = list(map(shapes.follow, [*item.get("parameters", []), *spec.get("parameters", [])]))
            body = shapes.follow(spec.get("requestBody", {}))
            needs_token = bool(spec.get("security", document.get("security")))
            yield Operation(
                method=method.upper(),
                path=path,
                tag=next(iter(spec.get("tags", [])), "other"),
                summary=spec.get("summary", ""),
                description=spec.get("description", ""),
                parameters=[_parameter(shapes, parameter) for parameter in parameters],
                payloads=[*(_payloads(shapes, "Body", body) if body else []), *_answers(shapes, spec)],
                curl=_curl(shapes, method.upper(), _address(path, parameters), body, needs_token),
            )


def _parameter(shapes: Shapes, parameter: Json) -> Field:
    row = shapes.describe(parameter["name"], parameter.get("schema", {}), parameter.get("required", False))
    return replace(
        row,
        type=f"{row.type}, in the {parameter['in']}",
        description=parameter.get("description", row.description),
    )


def _answers(shapes: Shapes, spec: Json) -> Iterator[Payload]:
    """Errors look alike on every route, so the page explains them once."""
    for status, answer in spec.get("responses", {}).items():
        if str(status) < "400":
            yield from _payloads(shapes, f"Answer {status}", shapes.follow(answer))


def _payloads(shapes: Shapes, title: str, holder: Json) -> list[Payload]:
    return [
        Payload(title=title, media_type=media_type, shape=shapes.describe("", content.get("schema", {})))
        for media_type, content in holder.get("content", {}).items()
    ] or [Payload(title=title)]


def _address(path: str, parameters: list[Json]) -> str:
    needed = [each["name"] for each in parameters if each["in"] == "query" and each.get("required")]
    query = "&".join(f"{name}={name.upper()}" for name in needed)
    path = re.sub(r"\{(\w+)\}", lambda slot: slot[1].upper(), path)
    return request.root_url.rstrip("/") + path + (query and f"?{query}")


def _curl(shapes: Shapes, method: str, address: str, body: Json, needs_token: bool) -> str:
    lines = [shlex.join(["curl", *(["-X", method] if method != "GET" else []), address])]
    if needs_token:
        lines.append('-H "Authorization: Bearer $TOKEN"')
    if content := body.get("content", {}).get("application/json"):
        lines.append(shlex.join(["--json", json.dumps(shapes.sample(content.get("schema", {})))]))
    return " \\\n  ".join(lines)
