"""The JSON routes at `/api/workspace`."""

from dataclasses import dataclass
from typing import Annotated

from flask import Response, request

from copydesk import FileVersion, InvalidInput, WorkspaceFile
from copydesk_web import kit

from .downloads import download

# One more than a file may have. A body of unknown length is cut here, and must then be refused.
_MAX_BODY_BYTES = 50_000_001

routes = kit.Routes("files", description="The caller's own files, and their versions.", scopes=["content"])


@dataclass(frozen=True, kw_only=True)
class _Within:
    path: Annotated[str, "Without it, the whole workspace."] = ""


@dataclass(frozen=True, kw_only=True)
class _File:
    path: str


@dataclass(frozen=True, kw_only=True)
class _FileInVersion(_File):
    version: Annotated[str, "A version's id. Without it, the latest."] = ""


@routes.on("GET", "/files", query=_Within, gives=list[WorkspaceFile])
def list_files(query: _Within) -> list[WorkspaceFile]:
    """List the files in a folder and below it."""
    return kit.workbench().workspace.files(query.path)


@routes.on("GET", "/file", query=_FileInVersion, gives="application/octet-stream")
def get_file(query: _FileInVersion) -> Response:
    """Download a file."""
    return download(query.path, query.version)


@routes.on("PUT", "/file", query=_File, body=bytes, gives=WorkspaceFile)
def put_file(query: _File) -> WorkspaceFile:
    """Create or replace a file. The request's body is its bytes."""
    request.max_content_length = _MAX_BODY_BYTES
    data = request.get_data()
    # The check of a cookie's CSRF token uses up a body that calls itself a form.
    if request.mimetype == "multipart/form-data" or len(data) < (request.content_length or 0):
        raise InvalidInput("Send the file's bytes as the body, as application/octet-stream.")
    return kit.workbench().workspace.write(query.path, data, f"Uploaded {query.path}")


@routes.on("DELETE", "/file", query=_File)
def delete_file(query: _File) -> None:
    """Delete a file. Its versions stay."""
    kit.workbench().workspace.delete(query.path)


@routes.on("GET", "/versions", query=_Within, gives=list[FileVersion])
def list_versions(query: _Within) -> list[FileVersion]:
    """List the versions of a file or a folder, newest first."""
    from ..history import all_versions

    return all_versions(kit.workbench().workspace, query.path)


@routes.on("POST", "/restore", query=_FileInVersion, gives=WorkspaceFile)
def restore_file(query: _FileInVersion) -> WorkspaceFile:
    """Make a file what it was in a version. That is a new version."""
    from ..history import restore

    return restore(kit.workbench().workspace, query.path, query.version)
