"""The page of one file: its text, its versions, and how they differ."""

import contextlib
import csv
import io
from typing import Any

from flask import request

from copydesk import FileVersion, InvalidInput, NotFound, Workbench
from copydesk_web import kit

from ..history import all_versions, holds, last_version_with
from ..paths import is_picture, suffix_of, tidy
from ..text.comparing import unified
from ..text.paging import pieces
from ..text.reading import plain_text, text_of
from ..text.tables import delimiter_of, is_table
from .layout import paged, render

_VERSIONS = 15
_WORD_BY_WORD = 200_000
"""Longer texts are compared by lines."""


def file_page(path: str, version_id: str) -> str:
    bench = kit.workbench()
    file, path = bench.workspace.find(path), tidy(path)
    versions = [each for each in all_versions(bench.workspace, path) if path in each.paths]
    if not file and not versions:
        raise NotFound(f"There is no file {path} in your workspace.")
    show = request.args.get("show", "changes" if version_id else "text")
    if not file and not version_id:
        version_id = last_version_with(bench.workspace, path)
    version = next((each for each in versions if each.id == version_id), None)
    if version_id and not version:
        raise NotFound(f"{path} has no such version. It may have been forgotten.")
    try:
        if version and show in ("changes", "since"):
            shown = _comparison(bench, path, version, versions, is_since=show == "since")
        else:
            show, shown = "text", _text(bench, path, version_id)
    except (InvalidInput, NotFound) as error:
        shown = {"fault": error.message}
    listed, older, oldest = paged(versions, _VERSIONS, "versions")
    history = {"versions": listed, "older": older, "oldest": oldest, "version": version}
    holds_file = not version or holds(bench.workspace, path, version.id)
    return render("file", path, file=file, show=show, holds_file=holds_file, **history, **shown)


def _text(bench: Workbench, path: str, version: str) -> dict[str, Any]:
    if is_picture(path):
        return {"form": "picture"}
    whole = text_of(bench, path, version)
    (page,), number, last = paged(pieces(whole, path), 1)
    shown = {"text": page.of(whole), "number": number, "last": last}
    if suffix_of(path) in (".md", ".markdown") or whole != plain_text(bench.workspace.read(path, version)):
        return shown | {"form": "prose"}
    if is_table(path):
        rows = csv.reader(io.StringIO(page.of(whole), newline=""), delimiter=delimiter_of(path, whole))
        return shown | {"form": "table", "rows": list(filter(None, rows))}
    return shown | {"form": "plain"}


def _comparison(
    bench: Workbench, path: str, version: FileVersion, versions: list[FileVersion], *, is_since: bool
) -> dict[str, Any]:
    """With the file as it is now, or else with the version before."""
    before, after = "", _text_or_nothing(bench, path, version.id)
    if is_since:
        before, after = after, _text_or_nothing(bench, path, None)
    elif earlier := versions[versions.index(version) + 1 :]:
        before = _text_or_nothing(bench, path, earlier[0].id)
    if len(before) + len(after) <= _WORD_BY_WORD:
        return {"form": "words", "before": before, "after": after}
    diff = unified(before, after)
    (page,), number, last = paged(pieces(diff), 1)
    return {"form": "lines", "text": page.of(diff), "number": number, "last": last}


def _text_or_nothing(bench: Workbench, path: str, version: str | None) -> str:
    with contextlib.suppress(NotFound):
        return "\n".join(text_of(bench, path, version).splitlines())
    return ""
