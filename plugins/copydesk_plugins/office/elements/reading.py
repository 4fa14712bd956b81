"""Viewing, getting, querying and validating, in the child process."""

import json
import operator
import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from copydesk import InvalidInput

from .. import runs
from ..operations import folded, shown
from ..paging import paged
from .element import Batch, Element, usual_name
from .formats import opened
from .paths import kind_named, resolve
from .validating import validation

_CONDITION = re.compile(r"\s*(\w+)\s*(?:(!=|>=|<=|==?|>|<)\s*(.*?))?\s*")
_BETWEEN_CONDITIONS = re.compile(r"(?:,| and )(?=\s*\w+\s*(?:[!=<>]|,|$))")
_ORDERS: dict[str, Callable[[float, float], bool]] = {
    ">": operator.gt,
    "<": operator.lt,
    ">=": operator.ge,
    "<=": operator.le,
}


def read(file: str, data: bytes, action: str, path: str, query: dict[str, str], page: int) -> str:
    is_asked = any(query.values())
    if is_asked and action in ("get", "validate"):
        raise InvalidInput("type, text and where go with the action query.")
    if action == "validate":
        return paged(validation(file, data, path), page)
    element = resolve(opened(file, data, Batch()), path)
    if action == "get":
        return paged(_description(element), page)
    if action == "query" or is_asked:
        found = [*map(_line, _matching(element, query["type"], query["text"], query["where"]))]
        return paged([f"{len(found)} found.", *found], page)
    return paged(map(_line, element.walk()), page)


def _line(element: Element) -> str:
    label, text = element.label, element.text
    return " ".join(filter(None, [element.path, label and f"({label})", text and _json(text)]))


def _description(element: Element) -> Iterator[str]:
    given = {name: value for name, value in _properties(element).items() if value is not None}
    yield f"{element.path} {_json(given)}"
    if setters := element.setters():
        yield f"Can be set: {', '.join(setters)}"
    if makers := element.makers():
        yield f"Can be added: {', '.join(makers)}"
    yield from map(_line, element.children)


def _properties(element: Element) -> dict[str, Any]:
    return {"type": element.kind, "text": element.text or None} | element.properties()


def _matching(top: Element, kind: str, text: str, where: str) -> Iterable[Element]:
    if not (kind or text or where):
        raise InvalidInput("A query needs type, text or where.")
    found = list(top.walk(with_details=bool(kind or where)))
    if kind:
        kinds = dict.fromkeys(each.kind for each in found)
        wanted = "shape" if folded(kind) == "textbox" else kind_named(kind)
        if wanted not in kinds:
            raise InvalidInput(f"There is no {shown(kind)} under {top.path}. There are: {', '.join(kinds)}.")
        found = [each for each in found if each.kind == wanted]
    if text:
        pattern = runs.literal(text, match_case=False)
        # A slide has no text of its own, but is found by what is on it.
        found = [
            each
            for each in found
            if any(pattern.search(part.text) for part in (each.walk() if kind and not each.text else [each]))
        ]
    for condition in filter(None, _BETWEEN_CONDITIONS.split(where)):
        found = _meeting(found, condition)
    return found


def _meeting(elements: list[Element], condition: str) -> list[Element]:
    if not (parts := _CONDITION.fullmatch(condition)):
        raise InvalidInput(f"where is like bold=true, size>20, not {shown(condition)}.")
    name = usual_name(parts[1])
    described = [(each, _properties(each)) for each in elements]
    known = dict.fromkeys(key for _, properties in described for key in properties)
    if known and name not in known:
        raise InvalidInput(f"where: There is no property {shown(name)}. There are: {', '.join(known)}.")
    wanted = (parts[3] or "").strip("'\"")
    return [each for each, own in described if name in own and _holds(own[name], parts[2], wanted)]


def _holds(value: Any, sign: str | None, wanted: str) -> bool:
    if sign is None:
        return bool(value)
    if isinstance(value, int | float) and not isinstance(value, bool):
        try:
            return _ORDERS.get(sign, operator.ne if sign == "!=" else operator.eq)(value, float(wanted))
        except ValueError:
            return sign == "!="
    spellings = ("", "false") if value is None else (folded(str(value)).lstrip("#"),)
    return sign not in _ORDERS and (folded(wanted).lstrip("#") in spellings) != (sign == "!=")


def _json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, default=str)
