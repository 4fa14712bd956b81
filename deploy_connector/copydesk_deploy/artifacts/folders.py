"""Artifacts on disk."""

import contextlib
import os
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from copydesk import schemas
from copydesk.decoding import decode_text
from copydesk.errors import CopydeskError, InvalidInput, NotFound
from copydesk.folders.files import write_files
from copydesk.values import storable
from copydesk.wording import count
from copydesk_deploy.artifacts import json_format
from copydesk_deploy.artifacts.overrides import environment_of
from copydesk_deploy.artifacts.parsing import parse_object
from copydesk_deploy.plan import MAX_BYTES, MAX_FILES, Export, Source

MAX_FILE_BYTES = 64_000_000

_SAFE_NAME = re.compile(r"[a-z][a-z0-9_.-]{0,200}\.(json|jsonschema|uda)")
_UMBRACO_AI = "umbraco-ai-"
_UMBRACO_AI_TYPE = re.compile(r'"__type"\s*:\s*"Umbraco\.AI\.', re.IGNORECASE)
_SAVED_PLAN = re.compile(r'\W*planFormat"')


@dataclass(frozen=True)
class Written:
    files: int
    changed: list[str]
    removed: list[str]
    warnings: list[str]


def read_folder(folder: Path) -> Source:
    """Every `.json` file, and Umbraco.AI's `.uda` files, at any depth. Hidden files are passed over."""
    if not folder.is_dir():
        raise NotFound(f"{folder} is no folder. Name one that `copydesk deploy export` has written.")
    return gathered(_candidates(folder), lambda name: read_text(folder / name))


def gathered(names: Iterable[str], read: Callable[[str], str]) -> Source:
    """Those of these files that are a deploy's business. `read` raises `InvalidInput` for a faulty one."""
    files, unreadable, others = {}, {}, 0
    for name in names:
        lower = name.rpartition("/")[2].lower()
        may_be_foreign = lower.endswith(".uda") and not lower.startswith(_UMBRACO_AI)
        if not (lower.endswith((".json", ".uda")) or (lower.endswith(".json.txt") and "override" in lower)):
            others += lower != json_format.SCHEMA_FILE
            continue
        try:
            text = read(name)
        except InvalidInput as error:
            if may_be_foreign:
                others += 1
            else:
                unreadable[storable(name)] = error.message
            continue
        if may_be_foreign and not _UMBRACO_AI_TYPE.search(text):
            others += 1
        elif not is_saved_plan(text):
            files[storable(name)] = text
    return Source(files=files, unreadable=unreadable, others=others)


def is_saved_plan(text: str) -> bool:
    return _SAVED_PLAN.match(text) is not None


def read_overrides(path: Path) -> dict[str, str]:
    """One file of overrides, or those in a folder."""
    files = [
        file for file in (sorted(path.iterdir()) if path.is_dir() else [path]) if environment_of(file.name)
    ]
    if not files:
        raise NotFound(f"{path} neither is nor holds a file with a name like overrides.production.json.")
    texts = {}
    for file in files:
        try:
            texts[storable(file.name)] = read_text(file)
        except InvalidInput as error:
            raise InvalidInput(f"{file}: {error.message}") from error
    return texts


def read_text(file: Path) -> str:
    try:
        if not file.is_file():  # Reading a pipe would never end.
            raise InvalidInput("It is not an ordinary file, or is a link that leads nowhere.")
        if file.stat().st_size > MAX_FILE_BYTES:
            raise InvalidInput(f"It has more than {MAX_FILE_BYTES // 10**6} MB.")
        return text_of(file.read_bytes())
    except OSError as error:
        raise InvalidInput(f"It cannot be read: {error.strerror}.") from error


def text_of(data: bytes) -> str:
    """A UTF-8 file keeps its byte order mark, so that it can be written again as it was."""
    decoded = decode_text(data)
    return "\ufeff" * (decoded.encoding == "utf-8" and bool(decoded.byte_order_mark)) + decoded.text


def write_folder(folder: Path, export: Export, *, skip_strangers: bool = False) -> Written:
    """Write what differs, and remove the artifacts of what has been deleted or renamed."""
    if unsafe := [name for name in export.files if not _SAFE_NAME.fullmatch(name)]:
        raise CopydeskError(f"The export has a file called {unsafe[0]!r:.120}, which no Copydesk writes.")
    present = {file.name: file for file in folder.iterdir() if file.is_file()} if folder.is_dir() else {}
    # Where case does not count, writing one spelling and removing the other would leave neither.
    spelling = {name.lower(): name for name in present} | {name: name for name in present}
    writes, warnings = {}, list(export.warnings)
    for name, text in export.files.items():
        old, data = present.pop(spelling.get(name, name), None), text.encode()
        if old and old.read_bytes() == data:
            continue
        if old is None or not name.endswith(".json") or _may_be_artifact(_content(old)):
            writes[spelling.get(name, name)] = data
        elif skip_strangers:
            warnings.append(f"{old} is no artifact, and is in the way of one. Move it.")
        else:
            raise InvalidInput(f"{old} is no artifact, and would be overwritten. Export to another folder.")
    removed = sorted(_outdated(present, export))
    write_files(folder, writes, removed)
    # A folder of these may be Umbraco's, and hold what was never imported.
    left = sorted(name for name in present if name.lower().startswith(_UMBRACO_AI))
    if left and export.whole_kinds and json_format.SCHEMA_FILE not in export.files:
        warnings.append(f"Kept {count(len(left), 'file')} with no definition here, such as {left[0]}.")
    return Written(len(export.files.keys() - {json_format.SCHEMA_FILE}), sorted(writes), removed, warnings)


def _candidates(folder: Path) -> list[str]:
    names, size, seen = [], 0, set()
    for parent, folders, files in os.walk(folder, onerror=_refuse, followlinks=True):
        if (real := os.path.realpath(parent)) in seen:  # A link leads back to it.
            folders.clear()
            continue
        seen.add(real)
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        prefix = "" if parent == str(folder) else f"{Path(parent).relative_to(folder).as_posix()}/"
        for name in (name for name in files if not name.startswith(".")):
            names.append(prefix + name)
            if name.lower().endswith(".json") or name.lower().startswith(_UMBRACO_AI):
                with contextlib.suppress(OSError):
                    size += min(Path(parent, name).stat().st_size, MAX_FILE_BYTES)
        if len(names) > MAX_FILES or size > MAX_BYTES:
            raise InvalidInput(
                f"{folder} has more than {MAX_FILES:,} files, or {MAX_BYTES // 10**6} MB of artifacts."
                " Name a smaller folder."
            )
    return sorted(names)


def _refuse(error: OSError) -> None:
    """Passing over a folder would make its artifacts look deleted."""
    raise error


def _outdated(others: dict[str, Path], export: Export) -> Iterator[str]:
    if json_format.SCHEMA_FILE not in export.files:
        return
    contents = {name: _content(file) for name, file in others.items() if name.lower().endswith(".json")}
    exported = (
        []
        if export.whole_kinds or not contents
        else [name for name in export.files if name.endswith(".json")]
    )
    ids = {parse_object(export.files[name])["id"] for name in exported}
    for name, content in contents.items():
        # One without an id was written by hand, and may not have been applied yet.
        if content is None or not (json_format.is_artifact(content) and content.get("id")):
            continue
        if str(content.get("kind")).casefold() in export.whole_kinds or str(content.get("id")).lower() in ids:
            yield name


def _content(file: Path) -> dict[str, Any] | None:
    try:
        return schemas.match_keys(parse_object(read_text(file)), ["kind", "id"])
    except InvalidInput:
        return None


def _may_be_artifact(content: dict[str, Any] | None) -> bool:
    return content is None or json_format.is_artifact(content)
