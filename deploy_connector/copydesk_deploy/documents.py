"""Checking a document as the API would, and bringing it into the one form that can be compared."""

import difflib
import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any
from uuid import UUID, uuid5

from copydesk import schemas
from copydesk.definitions.checks import load_document
from copydesk.definitions.definition import Document, Kind
from copydesk.errors import InvalidInput
from copydesk.plugins.registry import Registry
from copydesk_deploy.layout import layout_of, rewritten

HEAD = ("alias", "name")


@dataclass(frozen=True)
class Checked:
    document: Document
    body: Any


def checked(kind: Kind[Any], document: Document, registry: Registry) -> Checked:
    """Raise `InvalidInput` with every fault."""
    if kind.only_id:
        document = document | {"alias": kind.name, "name": kind.name.title()}
    identity, body = load_document(kind, document, None, registry)
    return Checked({"alias": identity.alias, "name": identity.name, **schemas.dump(body)}, body)


def completed(kind: Kind[Any], document: Document) -> Document:
    """A document that an earlier release kept, with the fields that have been added since."""
    if layout_of(kind).is_complete(document):
        return document
    try:
        return document | schemas.dump(schemas.load(kind.body, document, "It"))
    except InvalidInput:  # A plugin has changed its kind. What no longer fits will show as a conflict.
        return document


def body_of(document: Document) -> Document:
    return {key: value for key, value in document.items() if key not in HEAD}


def with_steady_ids(kind: Kind[Any], document: Document, definition_id: UUID) -> Document:
    """A rule that was added by hand would otherwise get a new id, and so differ, in every plan."""
    made = (str(uuid5(definition_id, str(number))) for number in itertools.count())
    held = str(document).lower() if layout_of(kind).with_ids else ""  # An export has some of them.

    def with_id(part: Any) -> Any:
        if not isinstance(part, dict) or schemas.match_keys(part, ["id"]).get("id"):
            return part
        return schemas.match_keys(part, ["id"]) | {"id": next(each for each in made if each not in held)}

    for path in layout_of(kind).with_ids:
        document = rewritten(document, path, with_id)
    return document


def ignored_keys(given: Any, kept: Any, place: str = "") -> Iterator[tuple[str, str | None]]:
    """Each key that checking has dropped, and the field that it may have been meant for."""
    if given == kept:
        return
    if isinstance(given, list) and isinstance(kept, list):
        for number, pair in enumerate(zip(given, kept, strict=False)):
            yield from ignored_keys(*pair, f"{place}{number}.")
    elif isinstance(given, dict) and isinstance(kept, dict):
        spelling = {key.casefold(): key for key in kept}
        unused = spelling.keys() - {key.casefold() for key in given}
        seen = set()
        for key, value in given.items():
            known = key if key in kept else spelling.get(key.casefold())
            if known in seen:
                yield place + key, known
            elif known is not None:
                seen.add(known)
                yield from ignored_keys(value, kept[known], f"{place}{known}.")
            elif value is not None:
                near = difflib.get_close_matches(key[:100].casefold(), unused, n=1, cutoff=0.8)
                yield place + key[:100], spelling[near[0]] if near else None
