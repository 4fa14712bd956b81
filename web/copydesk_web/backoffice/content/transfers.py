"""Importing and exporting through the browser."""

import contextlib
import io
import tempfile
import zipfile
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, fields
from pathlib import Path, PurePosixPath
from typing import Annotated, Any, Literal

from flask import Blueprint, render_template, request, send_file
from flask.typing import ResponseReturnValue
from marshmallow.validate import Length

from copydesk.accounts.actor import Right
from copydesk.cancellation import Cancellation
from copydesk.content.paths import clean_path
from copydesk.errors import Conflict, CopydeskError, InvalidInput
from copydesk.folders.service import ImportReport
from copydesk.locks import wait_for_lock
from copydesk.media.service import Upload
from copydesk.sources.report import SIDES, SyncReport
from copydesk_web import documents
from copydesk_web.backoffice.forms import Form, Hint, Option
from copydesk_web.backoffice.unpacking import unpacked
from copydesk_web.context import actor, site

pages = Blueprint("transfers", __name__)

SAMPLE_SITE = Path(__file__).parents[2] / "sample_site"
_IMAGES = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".svg", ".avif")


@dataclass(frozen=True, kw_only=True)
class Choices:
    path: str = ""
    prefer: Literal["files", "copydesk"] | None = None
    under: Annotated[str, Length(max=400), "It keeps an upload apart from the rest of the site."] = ""
    key: Annotated[str, Length(max=200), "The one that tells its rows apart. Left empty, it is guessed."] = ""

    @property
    def root(self) -> PurePosixPath:
        try:
            return PurePosixPath(clean_path(self.under or "/"))
        except InvalidInput as error:
            raise _fault("under", error.message) from error


_HINTS = {
    "under": Hint(label="Under the path", placeholder="/"),
    "key": Hint(label="A table's key column"),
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
            if any(isinstance(each, SyncReport) and each.error for each in outcome["reports"].values()):
                form.status = 400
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
        return {"reports": {"": _from_disk(Path(choices.path) if choices.path else SAMPLE_SITE, choices)}}
    files = {choices.root.relative_to("/") / name: data for name, data in unpacked(uploads).items()}
    if files and all(site().source_files.handles(Path(name.name)) for name in files):
        return {"reports": {str(name): _from_upload(name, files[name], choices) for name in sorted(files)}}
    with _passing_folder() as folder:
        _write(folder, files)
        try:
            report = site().folders.import_from(actor(), folder, choices.prefer, is_passing=True)
        except InvalidInput as error:
            raise InvalidInput(error.message.replace(str(folder), "The upload")) from error
    images = _add_images(files)
    left_out = [name for name in report.ignored if name not in images]
    return {"reports": {"": report}, "images": len(images), "left_out": left_out}


def _from_upload(name: PurePosixPath, data: bytes, choices: Choices) -> ImportReport | SyncReport:
    """A table's rows are known by its path, so the same name must come to the same place."""
    folder = site().config.home / "imports"
    with contextlib.ExitStack() as held:
        held.callback(wait_for_lock(site().database, "imports", Cancellation()))
        _write(folder, {name: data})
        try:
            return _from_disk(folder / name, choices)
        finally:
            (folder / name).unlink()


def _from_disk(path: Path, choices: Choices) -> ImportReport | SyncReport:
    files = site().source_files
    try:
        is_file = files.handles(path)
    except OSError as error:
        raise InvalidInput(f"That path cannot be read: {error.strerror}.") from error
    if is_file:
        has_key = choices.key and any(each.name == "key" for each in fields(files.settings_shape(path)))
        settings = {"key": choices.key} if has_key else {}
        return files.import_from(actor(), path, str(choices.root), settings, SIDES[choices.prefer])
    if choices.root.name:
        raise _fault("under", "A folder on the server is the whole site. Upload it to put it under a path.")
    return site().folders.import_from(actor(), path, choices.prefer)


def _fault(field: str, message: str) -> InvalidInput:
    return InvalidInput(message, errors={field: [message]})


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


def _add_images(files: Mapping[PurePosixPath, bytes]) -> set[str]:
    """Each becomes a media item, unless its path is taken or is not allowed."""
    added = set()
    for name, data in files.items():
        if name.suffix.lower() in _IMAGES:
            with contextlib.suppress(Conflict, InvalidInput):
                upload = Upload(name=name.name, under="/".join(("", *name.parent.parts)))
                site().media.upload(actor(), upload, io.BytesIO(data))
                added.add(str(name))
    return added
