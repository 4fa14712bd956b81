"""Language variants. The German title of a page is its field `title@de`."""

import re
from collections.abc import Mapping
from typing import Any

from copydesk.content.items import is_blank
from copydesk.errors import InvalidInput
from copydesk.values import Fields

LANGUAGE = r"[a-z]{2,3}(?:-[A-Z][a-z]{3})?(?:-(?:[A-Z]{2}|[0-9]{3}))?"
_VARIANT = re.compile(rf"(.+)@({LANGUAGE})", re.DOTALL)


def language_tag(text: str) -> str:
    """The one spelling of a tag: `pt_br` is `pt-BR`."""
    first, *rest = re.split("[-_]", text.strip())
    tag = "-".join([first.lower(), *(part.title() if len(part) == 4 else part.upper() for part in rest)])
    if not re.fullmatch(LANGUAGE, tag):
        raise InvalidInput(f"{text[:40]!r} is not a language tag. Write it as de, pt-BR or zh-Hant.")
    return tag


def split_variant(name: str) -> tuple[str, str | None]:
    """A field's own name, and its language if it is a variant."""
    match = _VARIANT.fullmatch(name) if "@" in name else None
    return (match[1], match[2]) if match else (name, None)


def languages_of(fields: Mapping[str, Any]) -> list[str]:
    found = (split_variant(name)[1] for name, value in fields.items() if not is_blank(value))
    return sorted({language for language in found if language})


def in_language(fields: Mapping[str, Any], language: str | None) -> Fields:
    """The fields as a reader of that language sees them: `de-CH`, else `de`, else the page's own."""
    parts = language_tag(language).split("-") if language else []
    named = [(*split_variant(name), value) for name, value in fields.items()]
    shown = {name: value for name, tag, value in named if tag is None}
    for length in range(1, len(parts) + 1):
        wanted = "-".join(parts[:length])
        shown |= {name: value for name, tag, value in named if tag == wanted and not is_blank(value)}
    return shown
