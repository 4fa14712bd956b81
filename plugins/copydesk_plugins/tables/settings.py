"""What a user can say about a table."""

from dataclasses import dataclass, field
from typing import Annotated, Literal

from marshmallow.validate import Length, Range, Regexp

SUFFIXES = (".csv", ".tsv", ".xlsx")
OTHER_SUFFIXES = (".xls", ".ods")
"""Claimed only to say how to convert them."""


@dataclass(frozen=True, kw_only=True)
class Settings:
    file: Annotated[str, Length(1), "A .csv, .tsv or .xlsx file."]
    key: Annotated[str | None, "The column that tells the rows apart."] = None
    type: Annotated[
        str | None,
        Regexp(r"[A-Za-z0-9_-]{1,100}\Z", error="Use up to 100 letters, digits, _ and -"),
        "The content type of its items.",
    ] = None
    columns: Annotated[list[str], "The only fields to read and write."] = field(default_factory=list)
    sheet: str | None = None
    header_row: Annotated[int | None, Range(1), "The row that names the columns."] = None
    decimal: Annotated[Literal["point", "comma"] | None, "The mark before a number's decimals."] = None
    dates: Literal["day-first", "month-first"] | None = None
    text: Annotated[list[str], "Columns that stay text, whatever they hold."] = field(default_factory=list)
