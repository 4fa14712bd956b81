"""A file as a response. Anyone may have written it, so it is saved, and never runs as one of our pages."""

import io

from flask import Response, send_file

from copydesk_web import kit

from ..paths import PICTURES, name_of, suffix_of


def download(path: str, version: str | None) -> Response:
    data = kit.workbench().workspace.read(path, version)
    media_type = PICTURES.get(suffix_of(path), "application/octet-stream")
    # A file that a person put in the folder may have a line end in its name.
    name = "".join(letter if letter.isprintable() else " " for letter in name_of(path))
    response = send_file(io.BytesIO(data), media_type, as_attachment=True, download_name=name)
    response.headers["Content-Security-Policy"] = "sandbox; default-src 'none'"
    response.headers["Cache-Control"] = "no-store"
    return response
