"""A user's files."""

from collections.abc import Mapping
from datetime import timedelta

from flask import Response, request
from werkzeug.datastructures import FileStorage
from werkzeug.exceptions import RequestEntityTooLarge

from copydesk.accounts.actor import Right
from copydesk.conversations.conversation import Attachment
from copydesk.conversations.uploads import MAX_UPLOAD_BYTES, too_large
from copydesk_web.api.attachments import named
from copydesk_web.api.media import send_sandboxed
from copydesk_web.chat_api.errors import bad
from copydesk_web.chat_api.parameters import file_id, upload_id
from copydesk_web.chat_api.routing import ChatRoutes
from copydesk_web.chat_api.waiting import waited_for
from copydesk_web.context import actor, site
from copydesk_web.documents import Json

MAX_LISTED = 10_000
MAX_PURPOSE_CHARACTERS = 64
LIFETIME_SECONDS = (3600, 30 * 86_400)
_FORM_BYTES = 10_000  # For what surrounds the file.
_USUAL_PURPOSE = "assistants"

routes = ChatRoutes("files", __name__)


@routes.post("/files")
def upload() -> Json:
    actor().require(Right.RUN)
    sent = _sent_file()
    purpose, lifetime = _purpose(request.form) or _USUAL_PURPOSE, _lifetime()
    with waited_for() as cancellation:
        name = named(sent.filename, sent.mimetype)
        kept = site().uploads.keep(
            actor(), name, sent.read(), cancellation, purpose=purpose, lifetime=lifetime
        )
    return _with_text(kept)


@routes.get("/files")
def listing() -> Json:
    limit = _number(request.args, "limit", 1, MAX_LISTED) or MAX_LISTED
    order, after = request.args.get("order", "desc"), request.args.get("after")
    if order not in ("asc", "desc"):
        raise bad("order", "Must be asc or desc.")
    found = site().uploads.page(
        actor(),
        _purpose(request.args),
        upload_id(after) if after else None,
        limit + 1,
        newest_first=order == "desc",
    )
    data = [_described(each) for each in found[:limit]]
    return {
        "object": "list",
        "data": data,
        "first_id": data[0]["id"] if data else None,
        "last_id": data[-1]["id"] if data else None,
        "has_more": len(found) > limit,
    }


@routes.get("/files/<key>")
def read(key: str) -> Json:
    return _with_text(site().uploads.get(actor(), upload_id(key)))


@routes.get("/files/<key>/content")
def download(key: str) -> Response:
    found, path = site().uploads.file(actor(), upload_id(key))
    return send_sandboxed(found.file, path)


@routes.delete("/files/<key>")
def delete(key: str) -> Json:
    site().uploads.delete(actor(), upload_id(key))
    return {"id": key, "object": "file", "deleted": True}


def _sent_file() -> FileStorage:
    request.max_content_length = MAX_UPLOAD_BYTES + _FORM_BYTES  # A longer body is refused unread.
    request.max_form_memory_size = 500_000
    try:
        sent = request.files.getlist("file")
    except RequestEntityTooLarge:
        raise too_large("The file") from None
    if len(sent) != 1:
        raise bad("file", "Send one, in a multipart form: curl -F file=@NAME.")
    return sent[0]


def _purpose(values: Mapping[str, str]) -> str | None:
    purpose = values.get("purpose", "")
    if len(purpose) > MAX_PURPOSE_CHARACTERS or not purpose.isprintable():
        raise bad("purpose", f"Must be a word of at most {MAX_PURPOSE_CHARACTERS} characters.")
    return purpose or None


def _lifetime() -> timedelta | None:
    seconds = _number(request.form, "expires_after[seconds]", *LIFETIME_SECONDS)
    return timedelta(seconds=seconds) if seconds else None


def _number(values: Mapping[str, str], key: str, least: int, most: int) -> int | None:
    if (text := values.get(key)) is None:
        return None
    if not (text.isdecimal() and len(text) < 20 and least <= int(text) <= most):
        raise bad(key, f"Must be a whole number from {least:,} to {most:,}.")
    return int(text)


def _described(upload: Attachment) -> Json:
    return {
        "id": file_id(upload.id),
        "object": "file",
        "bytes": upload.file.size,
        "created_at": int(upload.created_at.timestamp()),
        "expires_at": upload.expires_at and int(upload.expires_at.timestamp()),
        "filename": upload.file.name,
        "purpose": upload.purpose or _USUAL_PURPOSE,
        "status": "processed" if upload.has_text or upload.is_image else "unsupported",
        "status_details": upload.caveat,
    }


def _with_text(upload: Attachment) -> Json:
    text = site().uploads.text(actor(), upload.id) or None
    return _described(upload) | {"extracted_content": text, "content_format": text and "markdown"}
