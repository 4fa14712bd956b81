"""From a path such as /slide[2]/shape[1] to its element."""

import re
from collections import Counter
from typing import Any

from copydesk import InvalidInput

from ..operations import folded, shown
from .element import Element

_STEP = re.compile(r"([a-z]+)\s*(?:\[\s*(\d{1,9}|last|last\(\)|-1)\s*\])?")
_OTHER_KINDS = {
    "paragraph": "p",
    "r": "run",
    "tbl": "table",
    "tr": "row",
    "tc": "cell",
    "col": "column",
    "image": "picture",
    "pic": "picture",
}


def kind_named(name: Any) -> str:
    kind = folded(str(name))
    return _OTHER_KINDS.get(kind, kind)


def resolve(root: Element, path: Any) -> Element:
    if not isinstance(path, str):
        raise InvalidInput(f'A path is text, such as "/slide[1]", not {shown(path)}.')
    element = root
    for step in filter(None, path.strip().split("/")):
        child = element.named(step) or _numbered(element, step)
        if child is None:
            raise InvalidInput(f"{element.path} has no {shown(step)}. {_what_it_has(element)}")
        if child.is_removed:
            raise InvalidInput(
                f"An earlier operation has removed or moved {child.path}."
                " Paths count as they did before the batch."
            )
        element = child
    return element


def _numbered(parent: Element, step: str) -> Element | None:
    if not (found := _STEP.fullmatch(step.strip().lower())):
        return None
    alike = [child for child in parent.children if child.kind == kind_named(found[1])]
    if found[2] is None:
        return alike[0] if len(alike) == 1 else None
    if found[2].isdigit():
        return alike[int(found[2]) - 1] if 0 < int(found[2]) <= len(alike) else None
    return next((child for child in reversed(alike) if not child.is_removed), None)


def _what_it_has(element: Element) -> str:
    counts = Counter(child.kind for child in element.children if child.is_numbered)
    steps = [
        f"{kind}[1]" if count == 1 else f"{kind}[1] to {kind}[{count}]" for kind, count in counts.items()
    ]
    steps += element.names()
    return f"It has: {', '.join(steps)}." if steps else "It has no children."
