"""One field of a page in a form: which control it gets, and its value as text and back."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property
from typing import Any, Literal
from urllib.parse import quote

from flask import request

from copydesk.content.drafts import with_line_ends_of
from copydesk.content.languages import split_variant
from copydesk.content.types import POINTING_KINDS, TypedField
from copydesk.errors import InvalidInput
from copydesk.merging.diff import as_text
from copydesk.values import ABSENT
from copydesk_web.backoffice.forms.controls import label_of
from copydesk_web.backoffice.forms.texts import plain_lines
from copydesk_web.backoffice.rendering import is_html

Widget = Literal[
    "text", "textarea", "writer", "number", "checkbox", "date", "select", "checks", "lines", "json"
]

SUMMARIES = ("description", "excerpt", "summary", "caption", "alt")
_LONG = 70
_ALSO_HOLDS = {
    "text": ("date",),
    "textarea": ("text", "date"),
    "writer": ("text", "date", "textarea"),
    "select": ("text",),
    "checks": ("lines",),
}
_LABELS = {"alt": "Alt text"}


@dataclass(kw_only=True)
class Slot:
    name: str
    widget: Widget
    value: Any = ABSENT
    """At the version that the form was drawn at."""
    declared: TypedField | None = None
    prefix: str = "field"
    original: str = ""
    """For a variant, the text that it translates."""
    errors: list[str] = field(default_factory=list)

    @property
    def key(self) -> str:
        """Its name and id in the page. A field's own name may hold anything."""
        return f"{self.prefix}:{quote(self.name, safe='@')}"

    id = key

    @property
    def label(self) -> str:
        return label_for(self.name)

    @property
    def language(self) -> str:
        return split_variant(self.name)[1] or ""

    @property
    def is_required(self) -> bool:
        return bool(self.declared and self.declared.required and not self.language)

    @property
    def holds_html(self) -> bool:
        return self.declared.type == "html" if self.declared else is_html(self.original or self.text)

    @property
    def points_at(self) -> Sequence[str] | None:
        """The types of item that it takes the paths of. Empty means any."""
        if self.declared and self.declared.type in POINTING_KINDS:
            return ["media"] if self.declared.type == "media" else self.declared.types
        return None

    @property
    def options(self) -> list[str]:
        """A value that the type no longer lists is among them, or drawing it would change it."""
        listed = self.declared.choices if self.declared and self.declared.choices else ["true", "false"]
        return list(dict.fromkeys([*listed, *filter(None, self.saved_text.split("\n"))]))

    @cached_property
    def saved_text(self) -> str:
        if self.widget == "checkbox":
            return "true" if self.value is True else ""
        if self.widget in ("lines", "checks"):
            return "\n".join(map(as_text, self.value)) if isinstance(self.value, list) else ""
        if self.widget == "json" and isinstance(self.value, str):
            return json.dumps(self.value, ensure_ascii=False)
        return plain_lines(as_text(self.value))

    @cached_property
    def text(self) -> str:
        """As it was typed. A control that was not drawn keeps its value."""
        if self.key not in request.form:
            return self.saved_text
        if self.widget not in ("checks", "checkbox"):
            return plain_lines(request.form[self.key])
        ticked = [each for each in request.form.getlist(self.key) if each]
        if set(ticked) == set(held := self.saved_text.split("\n")):
            return self.saved_text
        return "\n".join(dict.fromkeys([*(each for each in held if each in ticked), *ticked]))

    @property
    def is_edited(self) -> bool:
        return self.text != self.saved_text

    def read(self) -> Any:
        """Raise `InvalidInput` if the text is no such value."""
        text = self.text
        if self.widget == "checkbox":
            return bool(text)
        if self.widget in ("lines", "checks"):
            return [line.strip() for line in text.split("\n") if line.strip()]
        if self.widget in ("number", "json"):
            return _parsed(text, self.widget) if text.strip() else None
        if self.widget == "date" or self.points_at is not None:
            return text.strip()
        return with_line_ends_of(self.value, text) if isinstance(self.value, str) else text


def label_for(name: str) -> str:
    own, language = split_variant(name)
    label = _LABELS.get(own) or label_of(own) or own
    return f"{label} ({language})" if language else label


def widget_for(name: str, value: Any, declared: TypedField | None) -> Widget:
    """The type's choice, unless that control could not hold the value that is there."""
    own = split_variant(name)[0]
    if own == "body" and not isinstance(value, list | dict):
        return "textarea" if declared and declared.type == "text" else "writer"
    natural = _by_value(own, value)
    if declared is None:
        return natural
    wanted = _by_type(declared, value)
    if value in (ABSENT, None, "", []) or natural in (wanted, *_ALSO_HOLDS.get(wanted, ())):
        return wanted
    return "select" if wanted == "select" and value in declared.choices else natural


def _by_type(declared: TypedField, value: Any) -> Widget:
    match declared.type:
        case "markdown" | "html":
            return "writer"
        case "number" | "date":
            return declared.type
        case "boolean":  # An empty box could not tell "no" from "not answered".
            return "select" if declared.required and not isinstance(value, bool) else "checkbox"
        case "choice" | "tags" if declared.choices:
            return "checks" if declared.multiple or declared.type == "tags" else "select"
        case "text":
            return "textarea" if declared.name in SUMMARIES or (declared.max_length or 0) > 120 else "text"
    return "lines" if declared.multiple or declared.type == "tags" else "text"


def _by_value(name: str, value: Any) -> Widget:
    if isinstance(value, bool):
        return "checkbox"
    if isinstance(value, int | float):
        return "number"
    if isinstance(value, list) and all(_is_line(each) and each == each.strip() != "" for each in value):
        return "lines"
    if isinstance(value, list | dict):
        return "json"
    text = as_text(value)
    if _is_day(text):
        return "date"
    is_long = name in SUMMARIES or (name != "title" and len(text) > _LONG)
    return "textarea" if is_long or not _is_line(text) else "text"


def _is_line(value: Any) -> bool:
    return isinstance(value, str) and "\n" not in value and "\r" not in value


def _is_day(text: str) -> bool:
    try:
        return bool(re.fullmatch(r"\d{4}-\d\d-\d\d", text) and date.fromisoformat(text))
    except ValueError:
        return False


def _parsed(text: str, widget: Widget) -> Any:
    fault = "Give a number, such as 12.5."
    try:
        value = json.loads(text)
        if widget == "json" or type(value) in (int, float):
            return value
    except (ValueError, RecursionError) as error:
        fault = f"This is not JSON: {error}." if widget == "json" else fault
    raise InvalidInput(fault)
