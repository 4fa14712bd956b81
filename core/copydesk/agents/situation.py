"""What a client says about where its user is."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any

from marshmallow.validate import Length

from copydesk.values import json_object


@dataclass(frozen=True, kw_only=True)
class ContextItem:
    description: Annotated[str, Length(max=10_000)] = ""
    value: Annotated[Any, "Text, or JSON with `surface`, `section`, or `entityType` and `unique`."] = None

    def __str__(self) -> str:
        value = self.value if isinstance(self.value, str) else json.dumps(self.value, ensure_ascii=False)
        return f"{self.description}: {value}" if self.description else value


ContextItems = Annotated[list[ContextItem], Length(max=100)]


def facts_in(items: Sequence[ContextItem]) -> dict[str, str]:
    """The texts that the items name, by keys in lower case and without hyphens. The first of each counts."""
    return {
        key.casefold().replace("-", ""): value
        for item in reversed(items)
        for key, value in json_object(item.value).items()
        if isinstance(value, str) and value
    }
