"""Changing values in JSON text, and leaving every other byte alone."""

import json
from collections.abc import Collection
from typing import Any

from copydesk.values import ABSENT, same
from copydesk_deploy.uda.containers import Container, Item
from copydesk_deploy.uda.findings import Place
from copydesk_deploy.uda.rendering import COMPACT, INDENTED, Embedded, Fields, Style, render


def patch(text: str, before: Any, after: Any, style: Style = INDENTED) -> str:
    """Carry the difference between two values over to a text that meant the first.

    The text may hold keys that `before` lacks, omit its defaults, and spell its values in another way.
    """
    if _unchanged(before, after):
        return text
    opener = text.lstrip("\ufeff \t\r\n")[:1]
    if isinstance(after, Embedded) and opener == '"' and (inner := json.loads(text)).strip():
        old = before.fields if isinstance(before, Embedded) else ABSENT
        return _requote(patch(inner, old, after.fields, COMPACT), text)
    if isinstance(after, dict) and opener == "{":
        return _patch_object(Container(text, style), before if isinstance(before, dict) else {}, after)
    if isinstance(after, list) and opener == "[":
        return _patch_array(Container(text, style), before if isinstance(before, list) else [], after)
    return render(after, style)


def without(text: str, places: Collection[Place]) -> str:
    """Remove the values at these places, which may lead into a string of JSON."""
    if not places:
        return text
    if text.startswith('"'):
        return _requote(without(json.loads(text), places), text)
    container = Container(text, INDENTED)
    inside: dict[str | int, set[Place]] = {}
    for place in places:
        inside.setdefault(place[0], set()).add(place[1:])
    items, container.items = container.items, []
    for number, item in enumerate(items):
        doomed = inside.get(item.key if item.label else number, set())
        if () not in doomed:
            item.text = without(item.text, doomed)
            container.items.append(item)
    return container.text()


def _unchanged(before: Any, after: Any) -> bool:
    if isinstance(before, Embedded) and isinstance(after, Embedded):
        return same(before.fields, after.fields)
    if isinstance(before, dict) and isinstance(after, dict):
        return before.keys() == after.keys() and all(_unchanged(before[key], after[key]) for key in after)
    return same(before, after)


def _requote(inner: str, literal: str) -> str:
    """A string that a person wrote with `\\"` stays readable."""
    if '\\"' in literal[1:-1]:
        return json.dumps(inner, ensure_ascii=literal.isascii())
    return render(inner)


def _patch_object(container: Container, before: dict[str, Any], after: dict[str, Any]) -> str:
    synonyms = {**getattr(before, "synonyms", {}), **getattr(after, "synonyms", {})}

    def fold(key: str) -> str:
        return synonyms.get(key.lower(), key.lower()) if isinstance(after, Fields) else key

    old = {fold(key): value for key, value in before.items()}
    removed = old.keys() - set(map(fold, after))
    container.items = [item for item in container.items if fold(item.key) not in removed]
    present = {fold(item.key): item for item in container.items}
    previous = None
    for key, value in after.items():
        old_value = old.get(fold(key), ABSENT)
        if item := present.get(fold(key)):
            item.text = patch(item.text, old_value, value, container.style)
            previous = item
        elif not _unchanged(old_value, value):
            position = container.items.index(previous) + 1 if previous else 0
            container.add(position, key, render(value, container.style))
            previous = container.items[position]
    return container.text()


def _patch_array(container: Container, before: list[Any], after: list[Any]) -> str:
    items = container.items
    sources = _sources(before, after) if len(items) == len(before) else {}
    container.items = []
    for number, value in enumerate(after):
        if number in sources:
            item = items[sources[number]]
            item.text = patch(item.text, before[sources[number]], value, container.style)
        else:
            item = Item(render(value, container.style))
        container.items.append(item)
    return container.text()


def _sources(before: list[Any], after: list[Any]) -> dict[int, int]:
    """For each position in `after` whose item is not new, where it was in `before`."""
    unclaimed: dict[str, list[int]] = {}
    for number, value in enumerate(before):
        unclaimed.setdefault(_identity(value), []).append(number)
    sources = {}
    for number, value in enumerate(after):
        if candidates := unclaimed.get(_identity(value)):
            sources[number] = candidates.pop(0)
    # An item without an id counts as edited if it takes the place of one that is gone.
    gone = {number for numbers in unclaimed.values() for number in numbers if not _has_id(before[number])}
    for number in range(len(after)):
        place = sources.get(number - 1, number - 1) + 1
        if number not in sources and place in gone:
            sources[number] = place
            gone.remove(place)
    return sources


def _has_id(value: Any) -> bool:
    return isinstance(value, Fields) and "Id" in value


def _identity(value: Any) -> str:
    return render(value["Id"] if _has_id(value) else value, COMPACT)
