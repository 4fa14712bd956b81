"""Where things stand in the documents of a kind, worked out once from its dataclass."""

import dataclasses
import functools
import types
import typing
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import MISSING, dataclass, field
from typing import Annotated, Any
from uuid import uuid4

from copydesk import schemas
from copydesk.definitions.definition import Document, Kind

Path = tuple[str, ...]
EACH = "*"
"""In a path: each item of a list, or each value of an object."""


@dataclass(frozen=True)
class Slot:
    """A place that holds references: one, a list of them, or an object with them as its keys."""

    path: Path
    kinds: tuple[str, ...]
    is_checked: bool
    is_keyed: bool


@dataclass(frozen=True)
class Layout:
    slots: list[Slot] = field(default_factory=list)
    with_ids: list[Path] = field(default_factory=list)
    """Objects that get a random id unless they have one."""
    free: list[Path] = field(default_factory=list)
    """Values whose keys no dataclass fixes."""
    objects: dict[Path, list[set[str]]] = field(default_factory=dict)
    """The keys of each dataclass that can stand at a place."""
    defaults: dict[Path, Document] = field(default_factory=dict)
    fixed: list[str] = field(default_factory=list)
    """The fields that cannot change."""

    def references(self, document: Document) -> Iterator[tuple[Slot, str]]:
        for slot in self.slots:
            for held in values_at(document, slot.path):
                names = held if isinstance(held, list | dict) else [held]
                yield from ((slot, name) for name in names if isinstance(name, str))

    def with_references(self, document: Document, rename: Callable[[Slot, str], str]) -> Document:
        for slot in self.slots:
            document = rewritten(document, slot.path, functools.partial(_renamed, slot, rename))
        return document

    def defaults_at(self, path: Path) -> Document:
        return next((values for place, values in self.defaults.items() if _fits(path, place)), {})

    def without_ids(self, path: Path, value: Any) -> Any:
        """A list of rules, say, without the ids that each site has made up for them."""
        for place in self.with_ids if isinstance(value, list) else ():
            if _fits(path, place[: len(path)]):
                value = rewritten(value, place[len(path) :], _without_id)
        return value

    def is_complete(self, document: Document) -> bool:
        """Whether it has every field, and no other. One that an earlier release stored may not."""
        for path, choices in self.objects.items():
            others = {"$type"} if path else {"alias", "name"}
            for value in values_at(document, path):
                if isinstance(value, dict) and value.keys() - others not in choices:
                    return False
        return True


_LAYOUTS: dict[type, Layout] = {}


def layout_of(kind: Kind[Any]) -> Layout:
    if kind.body not in _LAYOUTS:
        layout = Layout()
        _survey(kind.body, (), layout)
        layout.fixed.extend(schemas.marked_keys(kind.body, schemas.Fixed))
        _LAYOUTS[kind.body] = layout
    return _LAYOUTS[kind.body]


def values_at(value: Any, path: Path) -> list[Any]:
    found = [value]
    for step in path:
        if step == EACH:
            found = [part for each in found for part in _parts(each)]
        else:
            found = [each[step] for each in found if isinstance(each, dict) and step in each]
    return found


def rewritten(value: Any, path: Path, change: Callable[[Any], Any]) -> Any:
    """A copy, with whatever stands at the path changed. Keys match in any case."""
    if not path:
        return change(value)
    if not value:
        return value
    step, rest = path[0], path[1:]
    if step == EACH and isinstance(value, list):
        return [rewritten(part, rest, change) for part in value]
    if not isinstance(value, dict):
        return value
    keys = (
        sorted(value) if step == EACH else [step] if step in value else [k for k in value if _alike(k, step)]
    )
    return value | {key: rewritten(value[key], rest, change) for key in keys}


def _fits(path: Path, place: Path) -> bool:
    return len(path) == len(place) and all(step in (key, EACH) for key, step in zip(path, place, strict=True))


def _without_id(part: Any) -> Any:
    return part | {"id": None} if isinstance(part, dict) else part


def _defaults(shape: type) -> Document:
    values = {
        each.name: each.default_factory() if each.default_factory is not MISSING else each.default
        for each in dataclasses.fields(shape)
        if each.default_factory is not uuid4
    }
    given = types.SimpleNamespace(**{name: value for name, value in values.items() if value is not MISSING})
    return schemas.dump(given, shape)


def _alike(a: str, b: str) -> bool:
    return a.casefold() == b.casefold()


def _parts(value: Any) -> Any:
    return value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()


def _renamed(slot: Slot, rename: Callable[[Slot, str], str], held: Any) -> Any:
    if isinstance(held, dict):
        return {rename(slot, key): part for key, part in held.items()}
    if isinstance(held, list):
        return [rename(slot, each) if isinstance(each, str) else each for each in held]
    return rename(slot, held) if isinstance(held, str) and held else held


def _survey(hint: Any, path: Path, layout: Layout) -> None:
    origin, arguments = typing.get_origin(hint), typing.get_args(hint)
    if origin is Annotated:
        for note in arguments[1:]:
            if isinstance(note, schemas.RefersTo):
                kinds = (note.kind,) if isinstance(note.kind, str) else note.kind
                is_keyed = not note.key and typing.get_origin(arguments[0]) in (dict, Mapping)
                slot = Slot((*path, note.key) if note.key else path, kinds, note.checked, is_keyed)
                layout.slots.extend({slot} - set(layout.slots))  # Two choices of a union may share one.
        _survey(arguments[0], path, layout)
    elif origin in (types.UnionType, typing.Union):
        for choice in arguments:
            _survey(choice, path, layout)
    elif origin in (list, Sequence):
        _survey(arguments[0], (*path, EACH), layout)
    elif origin in (dict, Mapping) or hint is Any:
        layout.free.append(path)
        if origin and arguments[1] is not Any:
            _survey(arguments[1], (*path, EACH), layout)
    elif isinstance(hint, type) and dataclasses.is_dataclass(hint):
        hints, fields = typing.get_type_hints(hint, include_extras=True), dataclasses.fields(hint)
        layout.objects.setdefault(path, []).append({schemas.camel(each.name) for each in fields})
        layout.defaults.setdefault(path, {}).update(_defaults(hint))
        for each in fields:
            if each.name == "id" and each.default_factory is uuid4:
                layout.with_ids.append(path)
            _survey(hints[each.name], (*path, schemas.camel(each.name)), layout)
