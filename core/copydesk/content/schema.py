"""Holding an item's fields to its content type."""

import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from copydesk import schemas
from copydesk.content.items import BLANK_FIELDS, MEDIA, check_fields, fit_line_ends, fit_value
from copydesk.content.languages import language_tag, split_variant
from copydesk.content.typed_values import typed_value
from copydesk.content.types import (
    BUILT_IN_TYPES,
    CONTENT_TYPE,
    POINTING_KINDS,
    UNTYPED,
    ContentType,
    TypedField,
)
from copydesk.definitions.store import Search
from copydesk.errors import InvalidInput
from copydesk.storage import UnitOfWork
from copydesk.values import ABSENT, Fields, is_storable, same
from copydesk.wording import suggestion

TypeAt = Callable[[str], str | None]
"""The type of the item at a path, if the writer can see one there."""


@dataclass(frozen=True)
class Schema:
    """Only what is written is checked, so that a page which breaks a later rule can still be edited."""

    alias: str
    type: ContentType

    def fit(self, name: str, value: Any, fields: Mapping[str, Any], type_at: TypeAt, *, guess: bool) -> Any:
        """The value to store. With `guess`, an undeclared field keeps the type of the value it has."""
        current = fields.get(name, ABSENT)
        if same(current, value):
            return value
        declared = self._declared(name, is_there=name in fields)
        if declared is None:
            if not guess:
                return fit_line_ends(current, value)
            return fit_value(
                name, fields.get(split_variant(name)[0]) if current is ABSENT else current, value
            )
        value = typed_value(declared, name, fit_line_ends(current, value))
        if declared.type in POINTING_KINDS and value:
            held = current if isinstance(current, list) else [current]
            for path in value if declared.multiple else [value]:
                if path not in held:
                    _check_target(declared, name, path, type_at(path))
        return value

    def new_fields(self, given: Mapping[str, Any], type_at: TypeAt) -> Fields:
        """A new item's fields, checked. Every one has a body."""
        check_fields(dict(given))
        fields = BLANK_FIELDS | {
            name: self.fit(name, value, {}, type_at, guess=False) for name, value in given.items()
        }
        self.check_whole(fields)
        return fields

    def check_whole(self, fields: Mapping[str, Any]) -> None:
        for declared in self.type.fields:
            typed_value(declared, declared.name, fields.get(declared.name))

    def document(self) -> dict[str, Any]:
        """What an agent is shown: only the rules that are set."""
        whole = schemas.dump(self.type)
        return {
            "type": self.alias,
            **_set_only(whole),
            "fields": [_set_only(each) for each in whole["fields"]],
        }

    def _declared(self, name: str, *, is_there: bool) -> TypedField | None:
        own, language = split_variant(name)
        declared = self.type.field_named(name)
        if is_there:
            return declared
        before, at, after = name.rpartition("@")
        if at and not language and (before == "body" or self.type.field_named(before)):
            raise InvalidInput(f"Write the field {name!r} as '{before}@{language_tag(after)}'.")
        if declared is None and own != "body" and not self.type.allows_other_fields:
            hint = suggestion(own, [each.name for each in self.type.fields])
            raise InvalidInput(f"The type {self.alias!r} has no field {own[:80]!r}. {hint}")
        if language and declared and not declared.varies_by_language:
            raise InvalidInput(
                f"The field {own!r} is the same in every language. Set it without @{language}."
            )
        if language and self.type.languages and language not in self.type.languages:
            known = ", ".join(self.type.languages)
            raise InvalidInput(f"The type {self.alias!r} has no variant {language!r}. It has: {known}.")
        return declared


def schema_of(uow: UnitOfWork, alias: str) -> Schema:
    """An item whose type has been deleted, or was never defined, takes any field."""
    return _find(uow, alias) or Schema(alias, UNTYPED)


def known_schema(uow: UnitOfWork, alias: str) -> Schema:
    if schema := _find(uow, alias):
        return schema
    hint = suggestion(alias[:100], [schema.alias for schema in all_schemas(uow)])
    raise InvalidInput(f"There is no content type {alias[:100]!r}. {hint}")


def all_schemas(uow: UnitOfWork) -> list[Schema]:
    records = uow.definitions.listing(Search(CONTENT_TYPE.name), 0, sys.maxsize).items
    defined = {r.alias.casefold(): Schema(r.alias, CONTENT_TYPE.definition(r).body) for r in records}
    return list(({alias: Schema(alias, each) for alias, each in BUILT_IN_TYPES.items()} | defined).values())


def _find(uow: UnitOfWork, alias: str) -> Schema | None:
    built_in = BUILT_IN_TYPES.get(alias.casefold())
    if record := is_storable(alias) and uow.definitions.by_alias(CONTENT_TYPE.name, alias):
        return Schema(alias.casefold() if built_in else record.alias, CONTENT_TYPE.definition(record).body)
    return Schema(alias.casefold(), built_in) if built_in else None


def _check_target(declared: TypedField, name: str, path: str, found: str | None) -> None:
    if found is None:
        raise InvalidInput(
            f"The field {name!r} cannot refer to {path}: nothing is there. Search for its path."
        )
    allowed = [MEDIA] if declared.type == "media" else declared.types
    if allowed and found.casefold() not in map(str.casefold, allowed):
        raise InvalidInput(
            f"The field {name!r} refers to items of the type {' or '.join(allowed)}, and {path} is a {found}."
        )


def _set_only(document: Mapping[str, Any]) -> dict[str, Any]:
    return {k: v for k, v in document.items() if v is not None and v is not False and v not in ("", [])}
