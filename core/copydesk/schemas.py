"""Marshmallow schemas derived from dataclasses, with camelCase keys.

`Annotated` adds to a field: a marshmallow validator, a description as text, or one of the markers below.
A union of dataclasses is told apart by `$type`, which each names in its `TYPE`. A dataclass may reshape
its input in a static `prepare(data)`, and raise from `__post_init__`.
"""

import dataclasses
import difflib
import enum
import functools
import types
import typing
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from typing import Annotated, Any, Literal, ParamSpec, TypeVar
from uuid import UUID

from marshmallow import EXCLUDE, RAISE, Schema, ValidationError, fields, post_load, pre_load, validate

from copydesk.errors import InvalidInput
from copydesk.values import ABSENT, check_json, is_storable

T = TypeVar("T")
P = ParamSpec("P")


class Secret:
    """Marks a setting that is stored encrypted and never shown again: `Annotated[str | None, Secret]`."""


class MemberAlias:
    """Marks a workflow's setting as the alias of a member, or a list of such. A deploy takes them along."""


class Fixed:
    """Marks a field that cannot change once its definition exists."""


class Restricts:
    """Marks a field whose absence allows more, so that a key which looks like a slip for it is refused."""


class Numbered:
    """Marks a choice that may also be given as its number, from 0, as .NET clients write enums."""


@dataclasses.dataclass(frozen=True)
class Filter:
    """Marks a field that lists can be filtered by, under this name."""

    name: str


@dataclasses.dataclass(frozen=True)
class RefersTo:
    """Marks a field that holds the id of a definition of this kind: alone, in a list, or as a key."""

    kind: str | tuple[str, ...]
    checked: bool = True
    """If not, it may name one that does not exist."""
    key: str | None = None
    """Set if the field is an object, which holds the id under this key."""


@functools.cache
def camel(name: str) -> str:
    first, *rest = name.split("_")
    return first + "".join(word.title() for word in rest)


def match_keys(data: Mapping[str, Any], known: Sequence[str]) -> dict[str, Any]:
    """Respell keys that differ from known ones only in case, so that `deniedToolIDs` is not dropped."""
    spelling = _spelling(tuple(known))
    return {spelling.get(key.casefold(), key): value for key, value in data.items()}


@functools.lru_cache(1000)
def _spelling(keys: tuple[str, ...]) -> dict[str, str]:
    return {key.casefold(): key for key in keys}


def respelled(cls: type, data: Any) -> Any:
    """The same JSON, with the keys that a dataclass knows spelled as it spells them, at any depth."""
    return _respelled(fields.Nested(_instance(cls)), data)


def _respelled(field: fields.Field[Any] | None, data: Any) -> Any:
    if isinstance(field, fields.List) and isinstance(data, list):
        return [_respelled(field.inner, each) for each in data]
    if not (isinstance(field, fields.Nested) and isinstance(data, dict)):
        return data
    by_key = typing.cast(_Derived, field.schema)._by_key
    return {key: _respelled(by_key.get(key), value) for key, value in match_keys(data, list(by_key)).items()}


def load(cls: type[T], data: Any, what: str, *, strict: bool = False) -> T:
    """Build a dataclass from JSON, or raise `InvalidInput` with each field's faults.

    With `strict`, a key that the dataclass lacks is a fault.
    """
    try:
        loaded: T = _instance(typing.cast(type, cls)).load(data, unknown=RAISE if strict else EXCLUDE)
    except ValidationError as error:
        raise invalid(what, error.messages) from error
    return loaded


def dump(value: Any, shape: type | None = None) -> dict[str, Any]:
    """A dataclass as JSON. With a `shape`, only the fields of that dataclass."""
    document: dict[str, Any] = _instance(shape or typing.cast(type, type(value))).dump(value)
    return document


def complete(parts: Sequence[T], name: str, shapes: Sequence[type | None], what: str, path: str) -> list[T]:
    """Check the object that each part holds under `name` against the part's own shape, and add its defaults.

    A shape of None belongs to a plugin that may arrive later, so that object is kept as it is.
    """
    completed: list[Any] = []
    faults = {}
    for number, (part, shape) in enumerate(zip(parts, shapes, strict=True)):
        try:
            changes = {name: dump(load(shape, getattr(part, name), what, strict=True))} if shape else {}
            completed.append(dataclasses.replace(typing.cast(Any, part), **changes))
        except InvalidInput as error:
            faults[f"{path}.{number}.{camel(name)}"] = error.errors
    if faults:
        raise invalid(what, faults)
    return completed


def invalid(what: str, messages: Any) -> InvalidInput:
    errors = dict(_flatten(messages, ""))
    faults = " ".join(
        f"{key}: {' '.join(texts)}" if key else " ".join(texts) for key, texts in errors.items()
    )
    return InvalidInput(f"{what} is not valid. {faults}", errors=errors)


def _flatten(messages: Any, prefix: str) -> Iterator[tuple[str, list[str]]]:
    if isinstance(messages, Mapping):
        for key, nested in messages.items():
            yield from _flatten(nested, prefix if key in ("_schema", "") else f"{prefix}.{key}".lstrip("."))
    else:
        yield prefix, [str(message) for message in messages]


def _for_each_class(function: Callable[P, T]) -> Callable[P, T]:
    """`functools.cache`, which mypy would not let take a class."""
    return typing.cast(Callable[P, T], functools.cache(function))


@functools.cache
def _hints(cls: type) -> dict[str, Any]:
    return typing.get_type_hints(cls, include_extras=True)


@_for_each_class
def markers(cls: type) -> dict[str, tuple[Any, ...]]:
    """What `Annotated` says of each field of a dataclass."""
    hints = _hints(cls)
    return {field.name: getattr(hints[field.name], "__metadata__", ()) for field in dataclasses.fields(cls)}


@_for_each_class
def marked_keys(cls: type, marker: type) -> tuple[str, ...]:
    return tuple(camel(name) for name, notes in markers(cls).items() if marker in notes)


def _refuse_slips(unknown: Iterable[str], restricting: tuple[str, ...]) -> None:
    for key in sorted(unknown)[:100] if restricting else ():
        if meant := _nearest(key[:100].casefold(), restricting):
            raise ValidationError(f"There is no such field. Did you mean {meant!r}?", key)


@functools.lru_cache(1000)
def _nearest(key: str, known: tuple[str, ...]) -> str | None:
    spelling = _spelling(known)
    return next((spelling[near] for near in difflib.get_close_matches(key, spelling, n=1, cutoff=0.72)), None)


def _read(field: fields.Field[Any], value: Any) -> Any:
    """`field.deserialize`, with a short cut for the commonest values."""
    shape, kind = type(value), type(field)
    if value is None and field.allow_none:
        return None
    if (shape, kind) in ((bool, fields.Boolean), (int, fields.Integer)) or (
        shape is str and kind is _Text and is_storable(value)
    ):
        read = value
    elif shape is list and isinstance(field, fields.List):
        read = [_read(field.inner, each) for each in value]
    else:
        return field.deserialize(value)
    for check in field.validators:
        check(read)
    return read


class _Derived(Schema):
    dataclass: typing.ClassVar[type]

    class Meta:
        unknown = EXCLUDE

    @functools.cached_property
    def _by_key(self) -> dict[str, fields.Field[Any]]:
        return {field.data_key or name: field for name, field in self.fields.items()}

    @functools.cached_property
    def _never_null(self) -> set[str]:
        return {key for key, field in self._by_key.items() if not field.required and not field.allow_none}

    def load(self, data: Any, **options: Any) -> Any:
        """Sound input skips marshmallow's bookkeeping of faults, which is most of its work."""
        if type(data) is dict and not (self.many or options.get("many")):
            try:
                given, by_key = self._prepare(data), self._by_key
                if options.get("unknown") != RAISE or given.keys() <= by_key.keys():
                    known = ((by_key[key], value) for key, value in given.items() if key in by_key)
                    return self.dataclass(**{str(field.name): _read(field, value) for field, value in known})
            except (ValidationError, TypeError):
                pass
        return super().load(data, **options)

    @pre_load
    def _prepare(self, data: Any, **_: Any) -> Any:
        if not isinstance(data, Mapping):
            return data
        if not data.keys() <= self._by_key.keys():
            data = match_keys(data, tuple(self._by_key))
            _refuse_slips(data.keys() - self._by_key.keys(), marked_keys(self.dataclass, Restricts))
        if prepare := getattr(self.dataclass, "prepare", None):
            data = prepare(data)
        # Clients written in typed languages send null for whatever they did not set.
        return {key: value for key, value in data.items() if not (value is None and key in self._never_null)}

    @post_load
    def _build(self, data: dict[str, Any], **_: Any) -> Any:
        return self.dataclass(**data)


@functools.cache
def schema_for(cls: type) -> type[Schema]:
    hints = _hints(cls)
    declared: dict[str, Any] = {"dataclass": cls}
    for field in dataclasses.fields(cls):
        required = field.default is dataclasses.MISSING and field.default_factory is dataclasses.MISSING
        declared[field.name] = _field(hints[field.name], data_key=camel(field.name), required=required)
        if isinstance(field.default, str | int | float):
            declared[field.name].metadata = declared[field.name].metadata | {"default": field.default}
    return type(cls.__name__, (_Derived,), declared)


@functools.cache
def _instance(cls: type) -> Schema:
    return schema_for(cls)()


def _field(hint: Any, **options: Any) -> fields.Field[Any]:
    origin, arguments = typing.get_origin(hint), typing.get_args(hint)
    if origin is Annotated:
        validators = [note for note in arguments[1:] if isinstance(note, validate.Validator)]
        options["validate"] = [*options.get("validate", ()), *validators]
        if description := " ".join(note for note in arguments[1:] if isinstance(note, str)):
            options["metadata"] = {"description": description}
        if Numbered in arguments:
            options["numbered"] = True
        return _field(arguments[0], **options)
    if origin in (types.UnionType, typing.Union):
        choices = [choice for choice in arguments if choice is not types.NoneType]
        options["allow_none"] = len(choices) < len(arguments)
        return _field(choices[0], **options) if len(choices) == 1 else Tagged(choices, **options)
    if origin is Literal:
        return Choice(arguments, **options)
    if origin in (list, Sequence):
        return fields.List(_field(arguments[0]), **options)
    if origin in (dict, Mapping):
        return fields.Dict(_field(arguments[0]), _field(arguments[1]), **options)
    if hint is Any:
        options["allow_none"] = True
        return _Json(**options)
    if isinstance(hint, type) and issubclass(hint, enum.StrEnum):
        return Choice(list(hint), **options)
    if isinstance(hint, type) and dataclasses.is_dataclass(hint):
        return fields.Nested(schema_for(hint), **options)
    if hint not in _SCALARS:
        raise TypeError(f"A setting cannot have the type {hint!r}.")
    return _SCALARS[hint](**options)


def _storable(value: Any) -> Any:
    try:
        check_json(value, "The value")
    except InvalidInput as error:
        raise ValidationError(error.message) from error
    return value


class _Text(fields.String):
    def _deserialize(self, value: Any, attr: str | None, data: Any, **kwargs: Any) -> str:
        return super()._deserialize(_storable(value), attr, data, **kwargs)


class _Json(fields.Raw):
    def _serialize(self, value: Any, attr: str | None, obj: Any, **kwargs: Any) -> Any:
        return None if value is ABSENT else value

    def _deserialize(self, value: Any, attr: str | None, data: Any, **kwargs: Any) -> Any:
        return _storable(value)


class Choice(fields.Field[str]):
    """One of a few names, accepted in any case."""

    def __init__(self, choices: Sequence[str], *, numbered: bool = False, **options: Any) -> None:
        super().__init__(**options)
        self.numbered = numbered
        self.choices = choices

    def _serialize(self, value: str | None, attr: str | None, obj: Any, **kwargs: Any) -> str | None:
        return None if value is None else str(value)

    def _deserialize(self, value: Any, attr: str | None, data: Any, **kwargs: Any) -> str:
        if self.numbered and type(value) is int and 0 <= value < len(self.choices):
            return self.choices[value]
        for choice in self.choices:
            if isinstance(value, str) and choice.casefold() == value.casefold():
                return choice
        raise ValidationError(f"Must be one of {', '.join(self.choices)}, not {value!r:.80}.")


class Tagged(fields.Field[Any]):
    """One of several dataclasses, named by `$type`."""

    def __init__(self, choices: Sequence[Any], **options: Any) -> None:
        super().__init__(**options)
        self.choices = {choice.TYPE: choice for choice in choices}
        self._tags = Choice(list(self.choices))

    def _serialize(self, value: Any, attr: str | None, obj: Any, **kwargs: Any) -> Any:
        return None if value is None else {"$type": value.TYPE, **dump(value)}

    def _deserialize(self, value: Any, attr: str | None, data: Any, **kwargs: Any) -> Any:
        if not isinstance(value, Mapping):
            raise ValidationError("Must be an object.")
        given = match_keys(value, ["$type"]).get("$type")
        if not given:
            raise ValidationError({"$type": [f"It is missing. Give one of {', '.join(self.choices)}."]})
        try:
            tag = self._tags.deserialize(given)
        except ValidationError as error:
            raise ValidationError({"$type": error.messages}) from error
        return _instance(self.choices[tag]).load(value)


_SCALARS: dict[type, type[fields.Field[Any]]] = {
    str: _Text,
    bool: fields.Boolean,
    int: fields.Integer,
    float: fields.Float,
    UUID: fields.UUID,
    datetime: fields.DateTime,
}
