"""Filling the `{{slots}}` of a prompt."""

import re
from collections.abc import Mapping
from typing import Any

from copydesk.errors import InvalidInput
from copydesk.merging.diff import as_text

MAX_FILLED_CHARACTERS = 10_000_000

_SLOT = re.compile(r"\{\{([^{}\n]{1,200})\}\}")
_NAME = re.compile(r"[\w-]+")


def fill(prompt: str, values: Mapping[str, Any]) -> str:
    """In one pass, so that a page's own text is never a template.

    A name without a value is blank. What does not look like a name, such as `{{ site.url }}`, stays.
    """
    folded = {name.casefold(): value for name, value in values.items()}
    room = MAX_FILLED_CHARACTERS

    def value_of(slot: re.Match[str]) -> str:
        nonlocal room
        name = slot[1].strip()
        if name.casefold() not in folded:
            return "" if _NAME.fullmatch(slot[1]) else slot[0]
        text = as_text(values.get(name, folded[name.casefold()]))
        if (room := room - len(text)) < 0:
            raise InvalidInput(f"A prompt's slots may take {MAX_FILLED_CHARACTERS:,} characters. Use fewer.")
        return text

    return _SLOT.sub(value_of, prompt)
