"""Records derived from dataclasses, so that a new field travels with no change here."""

import dataclasses
import enum
import types
import typing
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Literal
from uuid import UUID

from copydesk import schemas
from copydesk.values import ABSENT
from copydesk_deploy.uda import codecs
from copydesk_deploy.uda.codecs import Codec
from copydesk_deploy.uda.identity import KINDS
from copydesk_deploy.uda.records import Member, Record

_SCALARS: dict[Any, Codec] = {
    str: codecs.TEXT,
    bool: codecs.FLAG,
    int: codecs.WHOLE_NUMBER,
    float: codecs.NUMBER,
}


def pascal(key: str) -> str:
    return key[:1].upper() + key[1:]


@dataclass(frozen=True)
class Deriver:
    spell: Callable[[str], str] = str
    """Makes a file's key from a document's."""
    own_keys: tuple[str, ...] = ()
    """The paths of the fields that are written only when they are set."""
    every_key_matters: bool = False

    def inside(self, key: str) -> "Deriver":
        own_keys = tuple(path.removeprefix(f"{key}.") for path in self.own_keys if path.startswith(f"{key}."))
        return dataclasses.replace(self, own_keys=own_keys)

    def record(self, cls: type) -> Record:
        members = tuple(self.members(cls).values())
        return Record(members, tag=getattr(cls, "TYPE", None), every_key_matters=self.every_key_matters)

    def members(self, cls: type) -> dict[str, Member]:
        """By the document's key."""
        hints, members = typing.get_type_hints(cls, include_extras=True), {}
        for field in dataclasses.fields(cls):
            key, default = schemas.camel(field.name), _default(field)
            members[key] = Member(
                name=self.spell(key),
                key=key,
                codec=self.inside(key)._codec(hints[field.name]),
                required=default is ABSENT,
                nullable=_is_nullable(hints[field.name]),
                default=default,
                omitted=default if key in self.own_keys else ABSENT,
            )
        return members

    def _codec(self, hint: Any, notes: tuple[Any, ...] = ()) -> Codec:
        origin, arguments = typing.get_origin(hint), typing.get_args(hint)
        if origin is Annotated:
            return self._codec(arguments[0], notes + arguments[1:])
        if origin in (types.UnionType, typing.Union):
            choices = [choice for choice in arguments if choice is not types.NoneType]
            return codecs.Nullable(self._codec(choices[0], notes)) if len(choices) == 1 else Codec()
        if origin is Literal or isinstance(hint, enum.EnumType):
            names = arguments or tuple(map(str, hint))
            return codecs.Choice(names, range(len(names)) if schemas.Numbered in notes else names)
        if origin in (list, Sequence):
            return codecs.ListOf(self._codec(arguments[0], notes))
        if origin in (dict, Mapping):
            return codecs.MapOf(self._codec(arguments[0]), self._codec(arguments[1]))
        if hint is UUID:
            needs = (note.kind for note in notes if isinstance(note, schemas.RefersTo) and note.checked)
            return codecs.Guid(
                next((kind for kind in needs if isinstance(kind, str) and kind in KINDS), None)
            )
        if isinstance(hint, type) and dataclasses.is_dataclass(hint):
            return self.record(hint)
        return _SCALARS.get(hint, Codec())


def _is_nullable(hint: Any) -> bool:
    if typing.get_origin(hint) is Annotated:
        return _is_nullable(typing.get_args(hint)[0])
    return hint is Any or types.NoneType in typing.get_args(hint)


def _default(field: dataclasses.Field[Any]) -> Any:
    """As a document holds it, or ABSENT if there is none."""
    default = field.default if field.default_factory is dataclasses.MISSING else field.default_factory()
    if default is dataclasses.MISSING:
        return ABSENT
    return schemas.dump(default) if dataclasses.is_dataclass(default) else default
