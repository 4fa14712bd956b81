"""Checking a plugin's kind when it is loaded, so that it cannot break the site or a deploy later."""

import dataclasses
import re
import types
import typing
from collections.abc import Iterator, Sequence
from typing import Annotated, Any, Literal, get_args, get_origin
from uuid import UUID

from copydesk import schemas
from copydesk.definitions.declaration import DefinitionKind
from copydesk.definitions.definition import Kind

_NAME = re.compile("[a-z][a-z0-9-]{0,39}")
RESERVED_NAMES = frozenset(
    {
        # The API's routes, and its names for groups of them.
        *("accounts", "analytics", "audit-logs", "change-sets", "groups", "guardrail-evaluators", "runs"),
        *("sessions", "settings", "test-graders", "test-runs", "tokens", "tools", "users", "versions"),
        *("links", "source-types", "syncs", "announcements", "memories"),
        # A deploy's folders and routes.
        *("deploys", "deployments", "overrides"),
        # The audit log's actions.
        *("changeset", "content"),
    }
)
"""A kind may have none of these as its name, or as its name with an `s`."""
_COMMON_KEYS = ("id", "alias", "name", "version", "personal", "ownerId", "dateCreated", "dateModified")
_ARTIFACT_KEYS = ("formatVersion", "kind", "dependencies", "storedSecrets")
_SCHEMA_NAMES = ("dataclass", "prepare")
_UNIONS = (types.UnionType, typing.Union)
_REFERRING_TYPES = (UUID, UUID | None, list[UUID], list[UUID] | None)


def adopted(declared: DefinitionKind[Any]) -> Kind[Any]:
    """Raise `ValueError` or `TypeError` with what its author must mend."""
    name, body = declared.name, declared.body
    if not isinstance(name, str) or not _NAME.fullmatch(name):
        raise ValueError(f"A kind's name must match {_NAME.pattern}, unlike {name!r}")
    if not RESERVED_NAMES.isdisjoint((name, f"{name}s")):
        raise ValueError(f"A kind cannot be named {name!r}, which Copydesk uses for something else")
    if not (isinstance(body, type) and dataclasses.is_dataclass(body)):
        raise TypeError(f"The body of the kind {name!r} must be a dataclass, unlike {body!r}")
    refuse_secrets(body)
    _check_fields(body, (), is_followed=True)
    schemas.schema_for(body)
    return Kind(name=name, body=body, admins_only=declared.admins_only)


def refuse_secrets(shape: type, outer: tuple[type, ...] = ()) -> None:
    """For any dataclass that is stored as part of a definition."""
    for name, hint in typing.get_type_hints(shape, include_extras=True).items():
        for part, _ in _parts(hint, ()):
            if part is schemas.Secret or isinstance(part, schemas.Secret):
                raise TypeError(
                    f"The field {shape.__name__}.{name} cannot be a Secret:"
                    " only a connection keeps one out of exports"
                )
            if isinstance(part, type) and dataclasses.is_dataclass(part) and part not in (*outer, shape):
                refuse_secrets(part, (*outer, shape))


def _check_fields(shape: type, outer: tuple[type, ...], *, is_followed: bool) -> None:
    """`is_followed` says whether `references_in` looks into this dataclass."""
    if shape in outer:
        raise TypeError(f"{shape.__name__} cannot hold itself")
    hints = typing.get_type_hints(shape, include_extras=True)
    taken = {*map(str.casefold, _SCHEMA_NAMES + (() if outer else _COMMON_KEYS + _ARTIFACT_KEYS))}
    for field in dataclasses.fields(shape):
        where, key, hint = f"{shape.__name__}.{field.name}", schemas.camel(field.name), hints[field.name]
        if key.casefold() in taken:
            raise ValueError(f"The field {where} needs another name, since {key!r} is taken")
        taken.add(key.casefold())
        if not field.init:
            raise TypeError(f"The field {where} cannot have init=False")
        may_refer = is_followed and get_origin(hint) is Annotated and hint.__origin__ in _REFERRING_TYPES
        for part, containers in _parts(hint, ()):
            _check_part(where, part, may_refer=may_refer)
            if isinstance(part, type) and dataclasses.is_dataclass(part):
                is_near = containers in ((), (list,), (Sequence,))
                _check_fields(part, (*outer, shape), is_followed=is_followed and is_near)


def _parts(hint: Any, containers: tuple[Any, ...]) -> Iterator[tuple[Any, tuple[Any, ...]]]:
    """A type, and each type and marker within it, with the lists and maps that it is in."""
    yield hint, containers
    origin = get_origin(hint)
    for argument in get_args(hint):
        yield from _parts(argument, containers if origin in (Annotated, *_UNIONS) else (*containers, origin))


def _check_part(where: str, part: Any, *, may_refer: bool) -> None:
    if isinstance(part, schemas.RefersTo) and not may_refer:
        raise TypeError(
            f"In {where}, refers_to must mark a whole field of the type UUID, UUID | None or list[UUID],"
            " in a dataclass that is not within a map or a list of lists"
        )
    choices = [choice for choice in get_args(part) if choice is not types.NoneType]
    if get_origin(part) is Literal and not all(isinstance(choice, str) for choice in choices):
        raise TypeError(f"The choices of {where} must be texts")
    if get_origin(part) in _UNIONS and choices[1:] and not all(hasattr(each, "TYPE") for each in choices):
        raise TypeError(f"The field {where} cannot have the type {part!r}")
