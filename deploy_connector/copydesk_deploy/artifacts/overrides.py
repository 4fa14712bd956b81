"""Values that one environment has in place of the artifacts', such as an endpoint or a model."""

import re
from pathlib import PurePosixPath
from typing import Any

from copydesk import schemas
from copydesk.definitions.definition import Document
from copydesk.errors import InvalidInput
from copydesk.values import ABSENT
from copydesk_deploy.artifacts.json_format import unfolded
from copydesk_deploy.planning.merging import differing, identical

Overrides = dict[str, Document]
"""By a name such as `connection.llm`, in lower case."""

_FILE_NAME = re.compile(r"overrides\.(.+)\.json", re.IGNORECASE)


def environment_of(file: str) -> str | None:
    """None unless the file holds overrides."""
    match = _FILE_NAME.fullmatch(PurePosixPath(file).name)
    return match[1].casefold() if match else None


def read(content: dict[str, Any]) -> Overrides:
    if wrong := [name for name, fields in content.items() if not isinstance(fields, dict)]:
        raise InvalidInput(
            f'{wrong[0]!r:.120} must hold fields, as in "profile.fast": {{"model": {{"modelId": "big"}}}}.'
        )
    return {name.casefold(): unfolded(fields) for name, fields in content.items()}


def overlaid(document: Document, override: Document) -> Document:
    """Objects are merged key by key. Anything else is replaced."""
    return document | {
        key: overlaid(document[key], new)
        if isinstance(new, dict) and isinstance(document.get(key), dict)
        else new
        for key, new in schemas.match_keys(override, list(document)).items()
    }


def covered(plain: Document, overridden: Document) -> list[list[Any]]:
    return [[list(path), *([] if own is ABSENT else [own])] for path, own, _ in differing(plain, overridden)]


def uncovered(document: Document, base: Document, places: list[list[Any]]) -> Document:
    """With the artifact's own values wherever an override's still stand, so that those stay on their site."""
    for path, *own in places:
        document = _restored(document, base, path, own)
    return document


def _restored(value: Any, base: Any, path: list[str], own: list[Any]) -> Any:
    key, *rest = path
    if not (isinstance(value, dict) and isinstance(base, dict) and key in value and key in base):
        return value
    if rest:
        return value | {key: _restored(value[key], base[key], rest, own)}
    if not identical(value[key], base[key]):
        return value
    return value | {key: own[0]} if own else {name: part for name, part in value.items() if name != key}
