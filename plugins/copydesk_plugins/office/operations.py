"""Batches of `{"op": name, ...}`, checked against plain functions, which are their help too."""

import contextlib
import dataclasses
import inspect
import json
import math
import re
import types
import typing
from collections.abc import Callable, Iterator, Mapping
from typing import Any, Literal

from copydesk import CopydeskError, InvalidInput

MAX_OPERATIONS = 200

_TRUTHS = {"true": True, "yes": True, "on": True, "1": True}
_TRUTHS |= {"false": False, "no": False, "off": False, "0": False}
_NOUNS = {str: "text", int: "integer", float: "number", bool: "true|false", dict: "object", list: "list"}


class Operations:
    """Each function is an operation. Its first parameter is what it works on, and the others are its keys.

        def delete(document: Document, block: int, through: int = 0) -> None:
            \"""Remove blocks.\"""

        Operations(delete).apply(document, [{"op": "delete", "block": "3"}])

    A key may be a str, int, float, bool, Literal, list, dict, dataclass, Any or a union of these.
    A trailing underscore is no part of a name, as in `from_`. A key that is null counts as left out.
    """

    def __init__(self, *functions: Callable[..., Any], limit: int = MAX_OPERATIONS) -> None:
        self._functions = {function.__name__.rstrip("_"): function for function in functions}
        self._limit = limit

    @property
    def names(self) -> list[str]:
        return list(self._functions)

    def help(self, *names: str) -> str:
        """A line for each of these operations, or for all. `?` marks a key that may be left out."""
        return "\n".join(self._usage(self._known(name)) for name in names or self.names)

    def apply(self, target: Any, batch: Any) -> list[Any]:
        """Check them all, then call each. Returns what they return. An error names its operation."""
        if isinstance(batch, Mapping):
            batch = [batch]
        if not isinstance(batch, list) or not 0 < len(batch) <= self._limit:
            raise InvalidInput(f"Give a list of 1 to {self._limit} operations. They are:\n{self.help()}")
        calls = [self._checked(number, given) for number, given in enumerate(batch, 1)]
        results = []
        for number, (name, arguments) in enumerate(calls, 1):
            with _blaming(f"Operation {number} ({name})"):
                results.append(self._functions[name](target, **arguments))
        return results

    def _checked(self, number: int, given: Any) -> tuple[str, dict[str, Any]]:
        with _blaming(f"Operation {number}"):
            keys = dict(coerced(given, dict, "it"))
            if "op" not in keys:
                raise InvalidInput(f'it needs "op", one of: {", ".join(self.names)}.')
            name = self._known(str(keys.pop("op")))
        with _blaming(f"Operation {number} ({name})", f"\n{self._usage(name)}"):
            return name, _arguments(_keys_of(self._functions[name]), keys, "")

    def _known(self, name: str) -> str:
        for known in self._functions:
            if folded(known) == folded(name):
                return known
        raise InvalidInput(f"there is no operation {shown(name)}. Use one of: {', '.join(self.names)}.")

    def _usage(self, name: str) -> str:
        function = self._functions[name]
        summary = " ".join((inspect.getdoc(function) or "").split())
        return f"{name}({_listed(_keys_of(function))}) {summary}".strip()


def xml_text(text: str) -> str:
    """Without what XML cannot hold. Line ends, vertical tabs and form feeds become newlines."""
    return re.sub("[\x00-\x08\x0e-\x1f\ud800-\udfff\ufffe\uffff]", "", re.sub("\r\n?|[\v\f]", "\n", text))


def coerced(value: Any, kind: Any, name: str) -> Any:
    """The value as that type, however a model spelt it, with all its text fit for XML."""
    origin, members = typing.get_origin(kind) or kind, typing.get_args(kind)
    if origin in (types.UnionType, typing.Union):
        return _one_of(value, kind, name)
    if kind in (Any, object):
        return _cleaned(value)
    if origin is Literal:
        for member in members:
            if folded(str(member)) == folded(str(value)):
                return member
    elif origin is list:
        value = from_json(value, list)
        items = value if isinstance(value, list) else [value]
        inner = members[0] if members else Any
        if typing.get_origin(inner) is list and items and not any(map(_is_row, items)):
            items = [items]  # One row, without its outer brackets.
        return [coerced(item, inner, f"{name}[{index}]") for index, item in enumerate(items)]
    elif origin is dict or dataclasses.is_dataclass(kind):
        if isinstance(value := from_json(value, dict), Mapping):
            if origin is not dict:
                return origin(**_arguments(_keys_of(origin), value, f"{name}."))
            inner = members[1] if members else Any
            return {xml_text(str(key)): coerced(each, inner, f"{name}.{key}") for key, each in value.items()}
    elif (plain := _plain(value, kind)) is not None:
        return plain
    raise InvalidInput(f"{name} must be {_described(kind)}, not {shown(value)}.")


def _is_row(value: Any) -> bool:
    return isinstance(from_json(value, list), list | Mapping)


def _plain(value: Any, kind: Any) -> Any:
    if not isinstance(value, str | int | float):
        return None
    if kind is str:
        return xml_text(json.dumps(value) if isinstance(value, bool) else str(value))
    if kind is bool:
        return _TRUTHS.get(str(value).strip().lower())
    if kind in (int, float) and not isinstance(value, bool):
        with contextlib.suppress(ValueError, OverflowError):
            number = float(value)
            if math.isfinite(number) and (kind is float or number.is_integer()):
                return kind(value if isinstance(value, int) else number)
    return None


def _one_of(value: Any, union: Any, name: str) -> Any:
    """A value that has one of the types keeps it. Another gets the first that it can."""
    members = typing.get_args(union)
    if value is None and types.NoneType in members:
        return None
    kinds = [member for member in members if member is not types.NoneType]
    fitting = [kind for kind in kinds if (typing.get_origin(kind) or kind) is type(value)]
    if len(fitting or kinds) == 1:
        return coerced(value, (fitting or kinds)[0], name)
    for kind in fitting or kinds:
        with contextlib.suppress(InvalidInput):
            return coerced(value, kind, name)
    raise InvalidInput(f"{name} must be {_described(union)}, not {shown(value)}.")


def _cleaned(value: Any) -> Any:
    if isinstance(value, list):
        return [_cleaned(item) for item in value]
    if isinstance(value, Mapping):
        return {xml_text(str(key)): _cleaned(item) for key, item in value.items()}
    return xml_text(value) if isinstance(value, str) else value


def from_json(value: Any, kind: type) -> Any:
    """Some models send a list or an object as JSON text."""
    if isinstance(value, str):
        with contextlib.suppress(ValueError, RecursionError):
            if isinstance(parsed := json.loads(value), kind):
                return parsed
    return value


def _keys_of(source: Any) -> list[inspect.Parameter]:
    hints = typing.get_type_hints(source)
    parameters = list(inspect.signature(source).parameters.values())
    return [each.replace(annotation=hints[each.name]) for each in parameters[not inspect.isclass(source) :]]


def _arguments(keys: list[inspect.Parameter], given: Mapping[str, Any], prefix: str) -> dict[str, Any]:
    known = {folded(key.name): key for key in keys}
    arguments: dict[str, Any] = {}
    for spelt, value in given.items():
        key = known.get(folded(spelt))
        if key is None:
            raise InvalidInput(f"there is no key {shown(prefix + spelt)}.")
        if key.name in arguments:
            raise InvalidInput(f"{prefix}{key.name.rstrip('_')} is given twice.")
        if value is not None or (key.default is key.empty and _takes_null(key.annotation)):
            arguments[key.name] = coerced(value, key.annotation, prefix + key.name.rstrip("_"))
    for key in keys:
        if key.default is key.empty and key.name not in arguments:
            raise InvalidInput(f"{prefix}{key.name.rstrip('_')} is missing.")
    return arguments


def _takes_null(kind: Any) -> bool:
    return kind is Any or types.NoneType in typing.get_args(kind)


def _listed(keys: list[inspect.Parameter]) -> str:
    return ", ".join(
        f"{key.name.rstrip('_')}{'' if key.default is key.empty else '?'}: {_described(key.annotation)}"
        for key in keys
    )


def _described(kind: Any) -> str:
    origin, members = typing.get_origin(kind) or kind, typing.get_args(kind)
    if origin is Literal:
        return "|".join(str(member) for member in members if member != "")
    if origin in (types.UnionType, typing.Union):
        return "|".join(_described(member) for member in members if member is not types.NoneType)
    if origin is list and members:
        return f"[{_described(members[0])}]"
    if dataclasses.is_dataclass(kind):
        return f"{{{_listed(_keys_of(kind))}}}"
    return _NOUNS.get(origin, "any")


def folded(name: str) -> str:
    """`fontSize`, `font-size` and `font_size` are one name. A name of signs alone stays itself."""
    return re.sub(r"[\s_-]", "", name).lower() or name


def shown(value: Any) -> str:
    text = repr(value)
    return text if len(text) <= 60 else f"{text[:60]}…"


@contextlib.contextmanager
def _blaming(operation: str, advice: str = "") -> Iterator[None]:
    try:
        yield
    except CopydeskError as error:
        raise InvalidInput(f"Nothing was changed. {operation}: {error.message}{advice}") from error
