"""The delivery API, which answers everyone alike."""

from dataclasses import dataclass
from typing import Annotated, Any

from flask import Response, g, jsonify, request, url_for
from marshmallow.validate import Length, Range

from copydesk import schemas
from copydesk.content.languages import language_tag
from copydesk.delivery.presenting import DeliveredPage, Reader
from copydesk.delivery.rules import ANY_ORIGIN
from copydesk.delivery.service import Moved
from copydesk_web import documents, security
from copydesk_web.addresses import public_url_for
from copydesk_web.api.media import send_sandboxed
from copydesk_web.api.routing import Decorator, Routes, listing_schema
from copydesk_web.context import site

routes = Routes("delivery", __name__, description="Published content, for anyone.", scopes=())
_needs_no_token: Decorator[Any] = routes.doc(
    security=[], responses={304: {"description": "It still has the ETag given as `If-None-Match`."}}
)
_may_redirect: Decorator[Any] = routes.doc(responses={301: {"description": "It has moved to `Location`."}})
_PAGE = schemas.schema_for(DeliveredPage)

FILE_SECONDS = 60
# A cache asks each time, so that a build which a webhook has started never gets the old page.
_ASK_EACH_TIME = "public, no-cache"
_PREFLIGHT = {"Access-Control-Allow-Headers": "*, Authorization", "Access-Control-Max-Age": "3600"}


@dataclass(frozen=True, kw_only=True)
class _InLanguage:
    language: Annotated[str | None, "As in `de-CH`, which falls back to `de`, then to the page's own."] = None


@dataclass(frozen=True, kw_only=True)
class _Selection(_InLanguage):
    under: Annotated[str, "Only this page and those below it."] = "/"
    type: Annotated[str | None, Length(max=200), "Only this content type."] = None
    skip: Annotated[int, Range(0, 1_000_000_000)] = 0
    take: Annotated[int, Range(0, 100)] = 100


@routes.on("GET", "/delivery/content")
@_needs_no_token
@routes.query(_Selection)
@routes.documents(200, listing_schema(_PAGE))
@security.anonymous
def listing(asked: _Selection) -> Response:
    """List published pages by path."""
    found = site().delivery.listing(_reader(asked), asked.under, asked.type, asked.skip, asked.take)
    return _revalidated(documents.listed(found))


@routes.on("GET", "/delivery/content/<path:path>")
@_needs_no_token
@_may_redirect
@routes.query(_InLanguage)
@routes.documents(200, _PAGE)
@security.anonymous
def page(asked: _InLanguage, path: str) -> Response:
    """Read a published page."""
    return _revalidated(schemas.dump(site().delivery.page(path, _reader(asked))))


@routes.on("GET", "/delivery/files/<path:path>")
@_needs_no_token
@_may_redirect
@routes.gives_file()
@security.anonymous
def file(path: str) -> Response:
    """Read the file of a published media item."""
    response = send_sandboxed(*site().delivery.file(path))
    response.headers["Cache-Control"] = f"public, max-age={FILE_SECONDS}"
    return response


def _reader(asked: _InLanguage) -> Reader:
    # A cache may keep the answer, so it names no host but one that the operator gave.
    address_of = public_url_for if site().config.public_url else url_for
    return Reader(
        language=asked.language and language_tag(asked.language),
        file_url=lambda path: address_of(".file", path=path.lstrip("/")),
    )


def _revalidated(document: documents.Json) -> Response:
    response = jsonify(document)
    response.headers["Cache-Control"] = _ASK_EACH_TIME
    response.add_etag()
    response.make_conditional(request)
    return response


def _redirect(moved: Moved) -> Response:
    language = request.args.get("language") or None
    address = url_for(str(request.endpoint), path=moved.path.lstrip("/"), language=language)
    return Response(status=301, headers={"Location": address, "Cache-Control": _ASK_EACH_TIME})


def _require_delivery() -> None:
    g.origins = site().delivery.rules().origins


def _admit_origin(response: Response) -> Response:
    response.vary.add("Origin")
    allowed = g.get("origins", ())
    if origin := next((each for each in (ANY_ORIGIN, request.origin) if each in allowed), None):
        response.headers["Access-Control-Allow-Origin"] = origin
        is_preflight = request.method == "OPTIONS"
        response.headers.update(_PREFLIGHT if is_preflight else {"Access-Control-Expose-Headers": "ETag"})
    return response


routes.before_request(_require_delivery)
routes.after_request(_admit_origin)
routes.register_error_handler(Moved, _redirect)
