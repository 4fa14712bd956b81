"""The routes of the pages at /apps/files. A server imports this as it starts, so it imports little."""

from typing import Any

from flask import Blueprint, abort, redirect, request, url_for
from flask.typing import ResponseReturnValue

from copydesk import Conflict, InvalidInput
from copydesk_web import kit

from ..paths import folder_of, name_of, tidy
from .downloads import download

MAX_UPLOAD_BYTES = 100_000_000
MAX_UPLOADED_FILES = 100

pages = Blueprint("files", __name__, template_folder="templates", static_folder="static")


@pages.url_value_preprocessor
def _allow_large_uploads(endpoint: str | None, values: dict[str, Any] | None) -> None:
    """Before the CSRF check, which reads the form."""
    if endpoint and endpoint.endswith(".upload"):
        request.max_content_length = MAX_UPLOAD_BYTES


@pages.get("/")
def browse() -> ResponseReturnValue:
    from .browsing import folder_page, search_page

    folder, query = request.args.get("folder", ""), request.args.get("q", "").strip()
    return search_page(folder, query) if query else folder_page(folder)


@pages.get("/deleted")
def deleted() -> ResponseReturnValue:
    from .browsing import deleted_page

    return deleted_page()


@pages.get("/file")
def file() -> ResponseReturnValue:
    from .viewing import file_page

    path, version = request.args.get("path", ""), request.args.get("version", "")
    return download(path, version) if "download" in request.args else file_page(path, version)


@pages.post("/upload")
def upload() -> ResponseReturnValue:
    from ..wording import count

    workspace, folder = kit.workbench().workspace, tidy(request.form.get("folder", ""))
    sent = [each for each in request.files.getlist("files") if each.filename]
    if not 1 <= len(sent) <= MAX_UPLOADED_FILES:
        kit.notify(f"Choose 1 to {MAX_UPLOADED_FILES} files to upload.", "bad")
        return _to(".browse")
    saved, replaced, refusals = 0, 0, []
    for each in sent:
        name = name_of(each.filename or "")
        try:
            was_there = workspace.find(path := tidy(f"{folder}/{name}")) is not None
            workspace.write(f"{folder}/{name}" if name else "", each.read(), f"Uploaded {path}")
        except (InvalidInput, Conflict) as error:
            refusals.append(f"{name}: {error.message}")
        else:
            saved, replaced = saved + 1, replaced + was_there
    if saved:
        kept = f" {replaced} had the name of an older file, which stays as a version." if replaced else ""
        kit.notify(f"Uploaded {count(saved, 'file')}.{kept}")
    if refusals:
        kit.notify(f"{count(len(refusals), 'file')} could not be uploaded. {' '.join(refusals)}", "bad")
    return _to(".browse", folder=folder if saved else "")


@pages.post("/file/<action>")
def change(action: str) -> ResponseReturnValue:
    from ..history import restore
    from ..text.writing import move

    if action not in ("move", "delete", "restore"):
        abort(404)
    workspace, path = kit.workbench().workspace, request.form.get("path", "")
    try:
        if action == "delete":
            workspace.delete(path)
            kit.notify(f"Deleted {name_of(path)}. You can restore it under Deleted.")
            folder = folder_of(path)
            return _to(".browse", folder=folder if workspace.files(folder) else "")
        if action == "move":
            path = move(workspace, path, request.form.get("to", "")).path
            kit.notify(f"Moved it to {path}.")
        else:
            restore(workspace, path, request.form.get("version", ""))
            kit.notify(f"Restored {name_of(path)}, as a new version.")
    except (InvalidInput, Conflict) as error:
        kit.notify(error.message, "bad")
    return _to(".file", path=path)


@pages.post("/forget")
def forget() -> ResponseReturnValue:
    from ..search.finder import Finder
    from ..text.reading import forget_texts

    bench = kit.workbench()
    bench.workspace.forget_versions()
    # These may hold the words of what was deleted.
    forget_texts(bench)
    Finder(bench).discard()
    kit.notify("Old versions and deleted files are forgotten. Your files are as they were.")
    return _to(".browse")


def _to(endpoint: str, **query: str) -> ResponseReturnValue:
    given: dict[str, Any] = {name: value for name, value in query.items() if value}
    return redirect(url_for(endpoint, **given), 303)
