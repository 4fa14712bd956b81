"""A file's text. That of a long document is kept, so that turning a page does not convert it again."""

import contextlib
import hashlib
import os
import shutil
import uuid
from pathlib import Path

from copydesk import InvalidInput, ToolContext, Workbench, decode_text

from ..paths import suffix_of
from .paging import PAGE_CHARACTERS

Owner = ToolContext | Workbench

_MOST_KEPT = 20


def text_of(owner: Owner, path: str, version: str | None = None) -> str:
    # Also when its text is kept: this is what tells a run whose words it reads.
    data = owner.workspace.read(path, version)
    kept = _folder(owner) / f"{hashlib.sha256(suffix_of(path).encode() + data).hexdigest()}.md"
    with contextlib.suppress(OSError, UnicodeError):
        return kept.read_bytes().decode()
    text = owner.workspace.text(path, version)
    is_worth_keeping = len(text) > PAGE_CHARACTERS and text != plain_text(data)
    if is_worth_keeping and owner.workspace.read(path, version) == data:
        with contextlib.suppress(OSError):  # It can be converted again.
            _keep(kept, text)
    return text


def plain_text(data: bytes) -> str | None:
    """None unless it is a text file."""
    try:
        return None if data.startswith(b"%PDF-") else decode_text(data).text
    except InvalidInput:
        return None


def forget_texts(owner: Owner) -> None:
    shutil.rmtree(_folder(owner), ignore_errors=True)


def _folder(owner: Owner) -> Path:
    return owner.folder("workspace") / "texts"


def _keep(place: Path, text: str) -> None:
    place.parent.mkdir(exist_ok=True)
    unfinished = place.with_name(uuid.uuid4().hex)
    with unfinished.open("wb") as file:
        file.write(text.encode())
        file.flush()
        os.fsync(file.fileno())
    unfinished.replace(place)
    for old in sorted(place.parent.iterdir(), key=lambda each: each.stat().st_mtime)[:-_MOST_KEPT]:
        old.unlink()
