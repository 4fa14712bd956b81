"""A session's files as responses. They are always saved and never shown, since a model wrote them."""

import io
from pathlib import PurePosixPath

from flask import Response, send_file

from copydesk_plugins.teams.sessions.folder import archive_of, folder_name, read_file
from copydesk_plugins.teams.sessions.session import Session


def file_download(session: Session, name: str) -> Response:
    return _download(read_file(session, name).encode(), PurePosixPath(name).name, "text/plain")


def archive_download(session: Session) -> Response:
    return _download(archive_of(session), f"{folder_name(session)}.zip", "application/zip")


def _download(data: bytes, name: str, media_type: str) -> Response:
    return send_file(io.BytesIO(data), media_type, as_attachment=True, download_name=name)
