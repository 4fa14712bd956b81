"""The server's part of an edit: fetching the files that it needs, and storing what comes of it."""

from typing import Any

from copydesk import InvalidInput, ToolContext

from ..apart import apart
from ..paging import pages_of

MAX_FETCHED_BYTES = 100_000_000

_WORKBOOKS = (".xlsx", ".xlsm", ".xltx", ".xltm")


def edit(context: ToolContext, path: str, operations: list[dict[str, Any]], save_as: str) -> str:
    if not (operations or save_as) or any(str(each.get("op")).lower() == "help" for each in operations):
        return str(apart(context.cancellation, "sheets.editing.batch:usage"))
    workspace, target = context.workspace, save_as or path
    if not target.lower().endswith(_WORKBOOKS):
        raise InvalidInput(f"Only .xlsx and .xlsm files are written, and not {target}. Name one in save_as.")
    files = _fetched(context, operations)
    with workspace.locked():
        data = workspace.read(path) if save_as or workspace.find(path) else None
        replaces = workspace.find(target) is not None
        saved, report, warnings = apart(
            context.cancellation, "sheets.editing.batch:edit", path, data, target, operations, files
        )
        target = workspace.write(target, saved, f"{'Edited' if replaces else 'Created'} {target}").path
        lines = [f"{'Saved' if replaces else 'Created'} {target}.", *report]
        lines += [f"Warning: {warning}" for warning in warnings]
        # Listing versions counts as reading from outside, so it waits for a cause to go back.
        if replaces and (warnings or save_as):
            lines += [
                f"Version {each.id} has the file as it was." for each in workspace.versions(target, 1, 1)
            ]
    first, *rest = pages_of(lines)
    return "\n".join([first, "[More was done than can be listed.]", *lines[-5:]]) if rest else first


def _fetched(context: ToolContext, operations: list[dict[str, Any]]) -> dict[str, bytes]:
    files: dict[str, bytes] = {}
    for path in {
        str(value) for each in operations for key, value in each.items() if key.lower() == "file" and value
    }:
        files[path] = context.workspace.read(path)
        if sum(map(len, files.values())) > MAX_FETCHED_BYTES:
            raise InvalidInput(f"One batch can take in {MAX_FETCHED_BYTES // 10**6} MB of files. Split it.")
    return files
