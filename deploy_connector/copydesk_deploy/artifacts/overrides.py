"""Values that one environment has in place of the artifacts', such as an endpoint or a model."""

import functools
import re
from collections import Counter
from pathlib import PurePosixPath
from typing import Any

from copydesk import schemas
from copydesk.definitions.definition import Document
from copydesk.errors import InvalidInput
from copydesk.values import ABSENT
from copydesk_deploy.artifacts.json_format import unfolded
from copydesk_deploy.layout import Layout, rewritten, values_at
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
    if repeated := [name for name, times in Counter(map(str.casefold, content)).items() if times > 1]:
        raise InvalidInput(f"{repeated[0]!r:.120} is there twice, in different case. Join the two.")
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


def uncovered(document: Document, base: Document, places: list[list[Any]], layout: Layout) -> Document:
    """With the artifact's own values wherever an override's still stand, so that those stay on their site."""
    for place, *own in places:
        path = tuple(place)
        now, then = (
            [layout.without_ids(path, value) for value in values_at(each, path)] for each in (document, base)
        )
        if now and identical(now, then):
            document = rewritten(document, path[:-1], functools.partial(_restored, path[-1], own))
    return document


def _restored(key: str, own: list[Any], holder: Document) -> Document:
    return holder | {key: own[0]} if own else {name: part for name, part in holder.items() if name != key}
