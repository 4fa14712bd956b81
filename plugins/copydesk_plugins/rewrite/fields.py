"""Which of a page's fields hold prose, and how each is written."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from marshmallow.validate import Length, Range

from copydesk import Item, Skip, Step

Syntax = Literal["markdown", "html", "text"]
FieldNames = Annotated[
    list[Annotated[str, Length(1, 200)]],
    Length(1, 50),
    "The fields to work on, where a page has them and they hold text.",
]
SectionTokens = Annotated[
    int,
    Range(40, 20_000),
    "The most of a page that the model is given at once, in tokens. A small window lowers it.",
]
USUAL_FIELDS = ("title", "subtitle", "description", "summary", "excerpt", "caption", "alt", "body")

_SYNTAXES: dict[str, Syntax] = {"markdown": "markdown", "html": "html", "text": "text"}
_HTML = re.compile(r"\s*<(?:!-- wp:|(?:p|h[1-6]|ul|ol|div|section|article|figure|blockquote|table)[ >])")
_MARKDOWN = re.compile(r"\]\(|^(?:#{1,6} |```|[-*] )", re.MULTILINE)


@dataclass(frozen=True)
class Field:
    name: str
    text: str
    syntax: Syntax

    @property
    def is_title(self) -> bool:
        return self.name.partition("@")[0] == "title"


def page_at(step: Step, path: str) -> tuple[Item, Mapping[str, Any]]:
    """The page, and its content type."""
    page = step.content.find(path)
    if page is None:
        raise Skip("The page has been moved or deleted since the run began.")
    types = {each["type"].casefold(): each for each in step.content.content_types()}
    return page, types.get(page.type.casefold(), {})


def declaration(content_type: Mapping[str, Any], name: str) -> Mapping[str, Any] | None:
    own = name.partition("@")[0]
    return next((field for field in content_type.get("fields", ()) if field["name"] == own), None)


def prose_fields(page: Item, names: Sequence[str], content_type: Mapping[str, Any]) -> list[Field]:
    fields = []
    for name in dict.fromkeys(names):
        text, declared = page.fields.get(name), declaration(content_type, name)
        if isinstance(text, str) and text.strip():
            kind = declared["type"] if declared else "text"
            if kind == "text" and name.partition("@")[0] == "body":
                kind = "html" if _is_html(page, text) else "markdown"
            fields += [Field(name, text, _SYNTAXES[kind])] if kind in _SYNTAXES else []
    return fields


def is_from_wordpress(page: Item) -> bool:
    return "://" in str(page.fields.get("permalink"))


def _is_html(page: Item, text: str) -> bool:
    if "<!-- wp:" in text[:100] or (is_from_wordpress(page) and "](" not in text):
        return True
    return bool(_HTML.match(text)) and text.rstrip().endswith(">") and not _MARKDOWN.search(text)
