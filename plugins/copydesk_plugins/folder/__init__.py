"""A folder or git checkout as a connected source."""

import sys
from dataclasses import dataclass, field
from typing import Annotated

from copydesk import CopydeskError, Source, SourceSetup, SourceType, hookimpl


@dataclass(frozen=True, kw_only=True)
class Settings:
    folder: Annotated[str, "A site's root, or its content folder."]
    exclude: Annotated[list[str], "Files and folders to leave out, as in README.md or archive/20*."] = field(
        default_factory=list
    )
    commit: Annotated[bool, "Whether each change set becomes a git commit."] = False
    branch: Annotated[str, "Commits go here, not on the checked-out branch. {id} is the change set's."] = ""


@hookimpl
def register_sources() -> list[SourceType[Settings]]:
    return [SourceType(id="folder", name="A folder or git checkout", settings=Settings, connect=_connect)]


def _connect(setup: SourceSetup[Settings]) -> Source:
    if sys.platform == "win32":  # It cannot open a file by its folder's handle, which keeps links out.
        raise CopydeskError("Connected folders need Linux or macOS. Use `content import` and `export`.")
    from .source import FolderSource

    return FolderSource(setup)
