"""Attachments: each is uploaded as it is chosen, and sent with the next message."""

from uuid import UUID

from flask import Blueprint, Response, request

from copydesk.errors import InvalidInput
from copydesk_web.api.media import send_sandboxed
from copydesk_web.api.waiting import attended
from copydesk_web.context import actor, site

pages = Blueprint("copilot_files", __name__, url_prefix="/copilot/files")


@pages.post("")
def upload() -> dict[str, str]:
    file = request.files.get("file")
    if file is None:
        raise InvalidInput("Choose a file to attach.")
    with attended() as cancellation:
        added = site().uploads.add(actor(), file.filename or "", file.stream, cancellation)
    return {"id": str(added.id), "name": added.file.name}


@pages.get("/<uuid:upload_id>")
def download(upload_id: UUID) -> Response:
    found, path = site().uploads.file(actor(), upload_id)
    return send_sandboxed(found.file, path)


@pages.post("/<uuid:upload_id>/delete")
def delete(upload_id: UUID) -> Response:
    site().uploads.delete(actor(), upload_id)
    return Response(status=204)
