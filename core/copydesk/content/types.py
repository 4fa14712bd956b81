"""A content type: the fields that a kind of item has."""

from dataclasses import dataclass, field
from typing import Annotated, Any, Literal

from marshmallow import ValidationError
from marshmallow.validate import Length, Range, Regexp

from copydesk import schemas
from copydesk.content.items import DATA, MAX_FIELD_NAME_LENGTH, MEDIA, PAGE
from copydesk.content.languages import LANGUAGE, split_variant
from copydesk.definitions.definition import Kind
from copydesk.wording import suggestion

FieldKind = Literal[
    "text", "markdown", "html", "number", "boolean", "date", "choice", "tags", "reference", "media"
]
TEXT_KINDS: tuple[FieldKind, ...] = ("text", "markdown", "html")
POINTING_KINDS: tuple[FieldKind, ...] = ("reference", "media")

_Name = Annotated[str, Length(1, MAX_FIELD_NAME_LENGTH)]
_Language = Annotated[str, Regexp(rf"{LANGUAGE}\Z", error="Write a language as de, pt-BR or zh-Hant.")]
OPTIONS: dict[str, tuple[FieldKind, ...]] = {
    "max_length": TEXT_KINDS,
    "minimum": ("number",),
    "maximum": ("number",),
    "choices": ("choice", "tags"),
    "multiple": ("choice", *POINTING_KINDS),
    "types": ("reference",),
}


@dataclass(frozen=True, kw_only=True)
class TypedField:
    name: _Name
    type: FieldKind = "text"
    description: Annotated[str, Length(max=2000), "Agents read it."] = ""
    required: bool = False
    varies_by_language: Annotated[bool, "Whether it has variants, as in title@de."] = False
    max_length: Annotated[int | None, Range(1), "In characters."] = None
    minimum: float | None = None
    maximum: float | None = None
    choices: Annotated[list[_Name], Length(max=1000)] = field(default_factory=list)
    multiple: Annotated[bool, "Whether it holds a list."] = False
    types: Annotated[list[_Name], Length(max=100), "The types it may refer to. Empty means any."] = field(
        default_factory=list
    )

    @staticmethod
    def prepare(data: dict[str, Any]) -> dict[str, Any]:
        """A misspelt rule would let in what it was meant to keep out."""
        known = [schemas.camel(name) for name in schemas.markers(TypedField)]
        for key in schemas.match_keys(data, known).keys() - known:
            raise ValidationError(f"There is no such key. {suggestion(key, known)}", key)
        return data

    def __post_init__(self) -> None:
        if split_variant(self.name)[1]:
            raise ValidationError("That is a variant's name. Set variesByLanguage instead.", "name")
        if self.name == "body" and self.type not in TEXT_KINDS:
            raise ValidationError("The body must be text, markdown or html.", "type")
        if self.type == "choice" and not self.choices:
            raise ValidationError("A choice needs some.", "choices")
        if self.minimum is not None and self.maximum is not None and self.minimum > self.maximum:
            raise ValidationError("It is above the maximum.", "minimum")
        for option, kinds in OPTIONS.items():
            value = getattr(self, option)
            if self.type not in kinds and value is not None and value is not False and value != []:
                raise ValidationError(f"A {self.type} field has no {option.replace('_', ' ')}.", "type")


@dataclass(frozen=True, kw_only=True)
class ContentType:
    description: Annotated[str, Length(max=2000)] = ""
    fields: Annotated[list[TypedField], Length(max=500)] = field(default_factory=list)
    allows_other_fields: bool = False
    languages: Annotated[list[_Language], Length(max=200), "Of its variants. Empty means any."] = field(
        default_factory=list
    )

    def __post_init__(self) -> None:
        names = [each.name for each in self.fields]
        if twice := [name for name in names if names.count(name) > 1]:
            raise ValidationError(f"{twice[0]!r} is there twice.", "fields")

    def field_named(self, name: str) -> TypedField | None:
        """Also for a variant of it."""
        own = split_variant(name)[0]
        return next((each for each in self.fields if each.name == own), None)


UNTYPED = ContentType(allows_other_fields=True)
BUILT_IN_TYPES = {
    PAGE: ContentType(description="A page, with any fields.", allows_other_fields=True),
    MEDIA: ContentType(
        description="An image or another file.",
        allows_other_fields=True,
        fields=[
            TypedField(name="title", varies_by_language=True),
            TypedField(
                name="alt", description="What it shows, for those who cannot see it.", varies_by_language=True
            ),
            TypedField(name="caption", varies_by_language=True),
        ],
    ),
    DATA: ContentType(description="A data file of the site, with any fields.", allows_other_fields=True),
}
"""Each holds until the site defines a type with its alias."""

CONTENT_TYPE = Kind(name="content-type", body=ContentType)
