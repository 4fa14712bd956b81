"""Filling the `{{slots}}` of a prompt."""

import re
from collections.abc import Mapping
from typing import Any

from copydesk.merging.diff import as_text

_SLOT = re.compile(r"\{\{([^{}\n]{1,200})\}\}")
_NAME = re.compile(r"[\w-]+")


def fill(prompt: str, values: Mapping[str, Any]) -> str:
    """In one pass, so that a page's own text is never a template.

    A name without a value is blank. What does not look like a name, such as `{{ site.url }}`, stays.
    """
    folded = {name.casefold(): value for name, value in values.items()}

    def value_of(slot: re.Match[str]) -> str:
        name = slot[1].strip()
        if name.casefold() in folded:
            return as_text(values.get(name, folded[name.casefold()]))
        return "" if _NAME.fullmatch(slot[1]) else slot[0]

    return _SLOT.sub(value_of, prompt)
