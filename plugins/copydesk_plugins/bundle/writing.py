"""A bundle's files, and writing them without harm to any others."""

import json
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from string import Template
from typing import Any

from copydesk import InvalidInput
from copydesk_plugins.bundle.linking import link

PAGE = Path(__file__).with_name("page")
MARK = "Written by `copydesk bundle`, which may replace it."


def bundle_files(agents: Sequence[Mapping[str, Any]]) -> dict[str, bytes]:
    # An agent's text must not close the script element that holds it.
    carried = json.dumps(agents, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c")
    texts = {
        "copydesk.css": f"/* {MARK} */\n{(PAGE / 'copydesk.css').read_text('utf-8')}",
        "copydesk.js": f"// {MARK}\n{link(PAGE / 'main.js')}",
        "index.html": Template((PAGE / "index.html").read_text("utf-8")).substitute(
            mark=MARK, agents=carried
        ),
    }
    return {name: text.encode() for name, text in texts.items()}


def write_files(folder: Path, files: Mapping[str, bytes]) -> None:
    """Writes nothing if a file that is not a bundle's is in the way."""
    for name in files:
        if os.path.lexists(folder / name) and not _is_ours(folder / name):
            raise InvalidInput(f"{folder / name} is not a bundle's file. Move it, or choose another folder.")
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        # A host that serves the folder meanwhile never sees half a file.
        draft = folder / f".{name}.{os.getpid()}"
        try:
            draft.write_bytes(content)
            draft.replace(folder / name)
        finally:
            draft.unlink(missing_ok=True)


def _is_ours(path: Path) -> bool:
    if path.is_symlink() or not path.is_file():
        return False
    with path.open("rb") as file:
        return MARK.encode() in file.read(200)
