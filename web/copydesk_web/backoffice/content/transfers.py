"""Importing and exporting through the browser."""

import contextlib
import io
import tempfile
import threading
import zipfile
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any, Literal

from flask import Blueprint, render_template, request, send_file
from flask.typing import ResponseReturnValue

from copydesk.accounts.actor import Right
from copydesk.errors import Conflict, CopydeskError, InvalidInput
from copydesk.folders.service import ImportReport, Preference
from copydesk.media.service import Upload
from copydesk.sources.report import SIDES, SyncReport
from copydesk_web import documents
from copydesk_web.backoffice.forms import Form, Hint, Option
from copydesk_web.backoffice.unpacking import unpacked
from copydesk_web.context import actor, site

pages = Blueprint("transfers", __name__)

SAMPLE_SITE = Path(__file__).parents[2] / "sample_site"
_IMAGES = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".svg", ".avif")
_one_file_at_a_time = threading.Lock()


@dataclass(frozen=True, kw_only=True)
class Choices:
    path: str = ""
    prefer: Literal["files", "copydesk"] | None = None


_HINTS = {
    "path": Hint(
        label="Or a path on the server", placeholder="/srv/site/content", help="A folder or a file."
    ),
    "prefer": Hint(
        label="Where both sides changed the same words",
        placeholder="Stop and show me",
        options=[Option("files", "Take the files' text"), Option("copydesk", "Keep Copydesk's text")],
    ),
}


def import_form() -> Form[Choices]:
    return Form(Choices, hints=_HINTS)


@pages.route("/content/import", methods=["GET", "POST"])
def bring_in() -> ResponseReturnValue:
    actor().require(Right.ADMINISTER)
    form, outcome = import_form(), dict[str, Any]()
    if form.is_sent:
        try:
            outcome = _import(form.load())
        except CopydeskError as error:
            if isinstance(error, Conflict) and error.clashes:
                form.status, outcome = documents.problem(error)["status"], {"conflicts": error.clashes}
            else:
                form.refuse(error)
    return render_template("content/import.html", form=form, **outcome), form.status


@pages.post("/content/export")
def take_out() -> ResponseReturnValue:
    packed = io.BytesIO()
    with _passing_folder() as folder, zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name in site().folders.export_to(actor(), folder).written:
            archive.write(folder / name, f"content/{name}")
    packed.seek(0)
    return send_file(packed, "application/zip", as_attachment=True, download_name="content.zip")


def _import(choices: Choices) -> dict[str, Any]:
    uploads = [upload for upload in request.files.getlist("files") if upload.filename]
    if not uploads:
        if not choices.path and "sample" not in request.form:
            raise InvalidInput("Choose files or a folder, or name a path on the server.")
        return _outcome(_from_disk(Path(choices.path) if choices.path else SAMPLE_SITE, choices.prefer))
    files = unpacked(uploads)
    if len(files) == 1 and site().source_files.handles(Path((name := next(iter(files))).name)):
        # A table's rows are known by its path, so the same name must come to the same place.
        folder = site().config.home / "imports"
        with _one_file_at_a_time:
            _write(folder, {PurePosixPath(name.name): files[name]})
            try:
                return _outcome(_from_disk(folder / name.name, choices.prefer))
            finally:
                (folder / name.name).unlink()
    with _passing_folder() as folder:
        _write(folder, files)
        try:
            report = site().folders.import_from(actor(), folder, choices.prefer)
        except InvalidInput as error:
            raise InvalidInput(error.message.replace(str(folder), "The upload")) from error
    return _outcome(report) | {"images": _add_images(files)}


def _outcome(report: ImportReport | SyncReport) -> dict[str, Any]:
    return {"report": report, "conflicts": report.conflicts if isinstance(report, SyncReport) else []}


def _from_disk(path: Path, prefer: Preference | None) -> ImportReport | SyncReport:
    try:
        is_file = site().source_files.handles(path)
    except OSError as error:
        raise InvalidInput(f"That path cannot be read: {error.strerror}.") from error
    if is_file:
        return site().source_files.import_from(actor(), path, prefer=SIDES[prefer])
    return site().folders.import_from(actor(), path, prefer)


@contextlib.contextmanager
def _passing_folder() -> Iterator[Path]:
    actor().require(Right.ADMINISTER)
    with tempfile.TemporaryDirectory(prefix="copydesk-") as folder:
        try:
            yield Path(folder)
        finally:
            site().folders.forget(actor(), Path(folder))


def _write(folder: Path, files: Mapping[PurePosixPath, bytes]) -> None:
    for name, data in files.items():
        try:
            if not (folder / name).resolve().is_relative_to(folder.resolve()):
                raise ValueError
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(data)
        except (OSError, ValueError) as error:
            raise InvalidInput(f"{str(name)[:200]!r} cannot be a file's name here. Rename it.") from error


def _add_images(files: Mapping[PurePosixPath, bytes]) -> int:
    """Each becomes a media item, unless its path is taken or is not allowed."""
    added = 0
    for name, data in files.items():
        if name.suffix.lower() in _IMAGES:
            with contextlib.suppress(Conflict, InvalidInput):
                upload = Upload(name=name.name, under="/".join(("", *name.parent.parts)))
                site().media.upload(actor(), upload, io.BytesIO(data))
                added += 1
    return added
