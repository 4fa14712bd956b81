"""What a type annotation means for a form."""

import builtins
import dataclasses
import enum
import functools
import types
import typing
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Annotated, Any, Literal, TypeVar
from uuid import uuid4

from marshmallow.validate import Length

from copydesk import schemas
from copydesk.values import ABSENT
from copydesk_web.backoffice.forms.controls import Widget

T = TypeVar("T")

_LONG_TEXT = 1000
_PLAIN: dict[Any, Widget] = {
    bool: "checkbox",
    int: "number",
    float: "number",
    datetime: "moment",
    Any: "json",
}


@dataclass(frozen=True)
class Shape:
    choices: tuple[Any, ...]
    """The type, or several dataclasses that `$type` tells apart."""
    notes: tuple[Any, ...] = ()
    nullable: bool = False
    default: Any = ABSENT

    @property
    def type(self) -> Any:
        return typing.get_origin(self.choices[0]) or self.choices[0]

    @property
    def parts(self) -> list["Shape"]:
        """What a list holds, or the key and the value of a map."""
        is_container = self.type in (list, Sequence, dict, Mapping)
        return [shape_of(part) for part in typing.get_args(self.choices[0])] if is_container else []

    @property
    def is_object(self) -> bool:
        return dataclasses.is_dataclass(self.type)

    @property
    def names(self) -> list[str]:
        """The values of a `Literal` or an enum."""
        if self.type is Literal:
            return list(typing.get_args(self.choices[0]))
        return list(map(str, self.type)) if isinstance(self.type, enum.EnumType) else []

    @property
    def description(self) -> str:
        return " ".join(note for note in self.notes if isinstance(note, str))

    def note(self, kind: "builtins.type[T]") -> T | None:
        return next((note for note in self.notes if isinstance(note, kind)), None)

    def widget(self, *, has_options: bool) -> Widget:
        if self.is_object:
            return "group"
        match self.parts:
            case [item] if item.is_object:
                return "rows"
            case [item]:
                return "checks" if has_options else "json" if item.parts or item.type is Any else "lines"
            case [_, value]:
                return "json" if value.type is Any else "rows"
        if has_options:
            return "select"
        if schemas.Secret in self.notes:
            return "password"
        length = self.note(Length)
        return _PLAIN.get(self.type, "textarea" if length and (length.max or 0) >= _LONG_TEXT else "text")


def shape_of(hint: Any) -> Shape:
    origin, arguments = typing.get_origin(hint), typing.get_args(hint)
    if origin is Annotated:
        inner = shape_of(arguments[0])
        return dataclasses.replace(inner, notes=(*inner.notes, *arguments[1:]))
    if origin in (types.UnionType, typing.Union):
        choices = tuple(choice for choice in arguments if choice is not types.NoneType)
        inner = shape_of(choices[0]) if len(choices) == 1 else Shape(choices)
        return dataclasses.replace(inner, nullable=len(choices) < len(arguments))
    return Shape((hint,), nullable=hint is Any)


@functools.cache
def fields_of(cls: Any) -> dict[str, Shape]:
    """By their keys in JSON."""
    hints, written = typing.get_type_hints(cls, include_extras=True), schemas.schema_for(cls)().fields
    shapes = {}
    for field in dataclasses.fields(cls):
        default = field.default if field.default_factory is dataclasses.MISSING else field.default_factory()
        if default is dataclasses.MISSING or field.default_factory is uuid4:  # Each row needs its own id.
            default = ABSENT
        else:
            default = written[field.name].serialize(field.name, {field.name: default})
        shapes[schemas.camel(field.name)] = dataclasses.replace(shape_of(hints[field.name]), default=default)
    return shapes
