"""The quick way back from what `schemas.dump` wrote, for whoever reads thousands of definitions."""

import functools
import typing
from collections.abc import Callable
from typing import Any, TypeVar

from marshmallow import ValidationError, fields

from copydesk import schemas

T = TypeVar("T")
Builder = Callable[[Any], Any]


def restore(cls: type[T], dumped: dict[str, Any], what: str) -> T:
    """As `schemas.load`, several times as fast, for what has been checked before."""
    try:
        return typing.cast(T, _of_class(typing.cast(type, cls))(dumped))
    except (AttributeError, KeyError, TypeError, ValueError, ValidationError):
        return schemas.load(cls, dumped, what)  # A plugin has changed its class. This says how.


@functools.cache
def _of_class(cls: type) -> Builder:
    declared = schemas.schema_for(cls)().fields
    parts = [(name, field.data_key, _of_field(field)) for name, field in declared.items()]
    return lambda data: cls(**{name: build(data[key]) for name, key, build in parts if key in data})


def _of_field(field: Any) -> Builder:
    build = _of_value(field)
    return lambda value: None if value is None else build(value)


def _of_value(field: Any) -> Builder:
    match field:
        case fields.Nested():
            return _of_class(typing.cast(Any, field.schema).dataclass)
        case schemas.Tagged():
            return lambda value: _of_class(field.choices[value["$type"]])(value)
        case fields.List():
            item = _of_field(field.inner)
            return lambda value: [item(each) for each in value]
        case fields.Dict():
            key, part = _of_field(field.key_field), _of_field(field.value_field)
            return lambda value: {key(name): part(each) for name, each in value.items()}
        case fields.UUID() | fields.DateTime() | schemas.Choice():
            return field.deserialize
    return lambda value: value
