"""A document's title, author and the like."""

import datetime
from typing import Any

from docx.opc.constants import RELATIONSHIP_TYPE

from copydesk import InvalidInput

from .document import Document

MAX_CHARACTERS = 255

_NAMES = ("title", "subject", "author", "keywords", "category", "comments")


def properties_of(document: Document) -> dict[str, str]:
    core = document.archive.package.core_properties if _has_properties(document) else None
    return {name: text for name in _NAMES if (text := getattr(core, name, ""))}


def set_properties(document: Document, **texts: str) -> None:
    is_new = not _has_properties(document)
    core: Any = document.archive.package.core_properties
    if is_new:  # In place of python-docx's own name.
        core.title = core.last_modified_by = ""
        core.created = datetime.datetime.now(datetime.UTC)
    for name, text in texts.items():
        if len(text) > MAX_CHARACTERS:
            raise InvalidInput(f"The {name} may have {MAX_CHARACTERS} characters.")
        setattr(core, name, text)


def _has_properties(document: Document) -> bool:
    kind = RELATIONSHIP_TYPE.CORE_PROPERTIES
    return any(
        each.reltype == kind and not each.is_external for each in document.archive.package.rels.values()
    )
