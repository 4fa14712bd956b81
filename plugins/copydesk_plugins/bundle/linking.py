"""Joining the page's modules into one script, because a page opened as a file may load no modules."""

import re
from pathlib import Path

_IMPORT = re.compile(r'^import \{[^}]+\} from "(.+)";\n', re.MULTILINE)
_EXPORT = re.compile(r"^export ", re.MULTILINE)
# Without its comments, and with tabs, the script leaves 8 KB more for agents.
_COMMENT = re.compile(r"^ *(//.*|/\*\*.*\*/)\n", re.MULTILINE)
_INDENT = re.compile(r"^(  )+", re.MULTILINE)


def link(entry: Path) -> str:
    """Each module follows those that it imports. They share a block, where a repeated name is an error."""
    sources: dict[Path, str] = {}

    def add(module: Path) -> None:
        if module not in sources:
            source = module.read_text("utf-8")
            for imported in _IMPORT.findall(source):
                add((module.parent / imported).resolve())
            sources[module] = _EXPORT.sub("", _IMPORT.sub("", _COMMENT.sub("", source))).lstrip()

    add(entry.resolve())
    script = _INDENT.sub(lambda spaces: "\t" * (len(spaces[0]) // 2), "\n".join(sources.values()))
    return f'"use strict";\n{{\n{script}}}\n'
