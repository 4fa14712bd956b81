"""What the versions say: which there are, and which files are gone."""

import contextlib
import sys

from copydesk import FileVersion, InvalidInput, NotFound, Workspace, WorkspaceFile

from .paths import tidy
from .wording import moment

_PER_PAGE = 15


def all_versions(workspace: Workspace, path: str = "") -> list[FileVersion]:
    return workspace.versions(path, take=sys.maxsize)


def log(workspace: Workspace, path: str, page: int) -> str:
    if not 1 <= page <= 1_000_000:
        raise InvalidInput("Pages are counted from 1, up to the last that has versions.")
    versions = workspace.versions(path, (page - 1) * _PER_PAGE, _PER_PAGE + 1)
    if not versions and page > 1:
        return "There are no versions on this page. Ask for an earlier one."
    if not versions:
        return f"{tidy(path) or 'The workspace'} has no versions. Each change to a file makes one."
    lines = [f"{each.id}  {moment(each.at)}  {summary(each)}" for each in versions[:_PER_PAGE]]
    more = [f"[Call again with page={page + 1} for older ones.]"] if versions[_PER_PAGE:] else []
    return "\n".join(
        ["Newest first. A version holds the files as they were after its change.", *lines, *more]
    )


def summary(version: FileVersion) -> str:
    """Its note, with the paths that this leaves out."""
    unnamed = [path for path in version.paths if path not in version.note]
    return f"{version.note} ({', '.join(unnamed)})" if unnamed else version.note


def deleted_files(workspace: Workspace) -> list[tuple[str, FileVersion]]:
    """Each with its last version, newest first. One that was moved is not gone."""
    latest: dict[str, FileVersion] = {}
    for version in all_versions(workspace):
        for path in version.paths:
            latest.setdefault(path, version)
    present = {file.path for file in workspace.files()}
    # A move names the old path and then the new one.
    return [(path, last) for path, last in latest.items() if path not in present and path == last.paths[-1]]


def restore(workspace: Workspace, path: str, version: str) -> WorkspaceFile:
    """Without a version, the latest that holds the file, which brings back one that was deleted."""
    return workspace.restore(path, version or last_version_with(workspace, path))


def last_version_with(workspace: Workspace, path: str) -> str:
    for version in workspace.versions(path):
        if holds(workspace, path, version.id):
            return version.id
    raise NotFound(f"No version holds a file {tidy(path)}.")


def holds(workspace: Workspace, path: str, version: str) -> bool:
    """The version that deleted a file, or moved it away, does not."""
    with contextlib.suppress(NotFound):
        workspace.read(path, version)
        return True
    return False
