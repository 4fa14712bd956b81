from pathlib import Path
from uuid import UUID

from flask import Response, request, send_file

from copydesk.content.items import Item, StoredFile
from copydesk.errors import InvalidInput, NotFound
from copydesk.media.service import Upload
from copydesk_web.api.routing import Routes
from copydesk_web.context import actor, site
from copydesk_web.documents import Page

routes = Routes("media", __name__, description="Uploaded files.", scopes=("content",))

_SHOWN_INLINE = ("image/", "audio/", "video/")


@routes.on("POST", "/media")
@routes.query(Upload)
@routes.takes_file()
@routes.gives(Page, 201)
def upload(described: Upload) -> Item:
    """Upload the request's body as a media item."""
    if request.mimetype == "multipart/form-data":
        raise InvalidInput("Send the file's bytes as the body, not as a form: curl --data-binary @FILE.")
    return site().media.upload(actor(), described, request.stream)


@routes.on("GET", "/content/<uuid:item_id>/file")
@routes.gives_file()
def download(item_id: UUID) -> Response:
    """Read a media item's file."""
    return send_sandboxed(*site().media.file(actor(), item_id))


def send_sandboxed(file: StoredFile, path: Path) -> Response:
    """Uploaded HTML or SVG must not run as one of our pages."""
    if not path.is_file():
        raise NotFound(f"{file.name} is missing from the home's files folder. Upload it again.")
    response = send_file(
        path,
        file.media_type,
        as_attachment=not file.media_type.startswith(_SHOWN_INLINE),
        download_name=file.name,
        etag=file.digest,
    )
    response.headers["Content-Security-Policy"] = "sandbox; default-src 'none'; style-src 'unsafe-inline'"
    return response
