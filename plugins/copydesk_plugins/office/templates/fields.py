"""A template's `{{fields}}`, and the values for them."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from copydesk import InvalidInput

MAX_ITEMS = 1_000
MAX_NAMED = 120
NOTATION = 'A ? marks an optional one. Give a.b as "a": [{"b": …}, …], and its row is repeated.'

PLACEHOLDER = re.compile(r"\{\{\s*(\w[\w. \xa0-]{0,80}?)\s*(\?)?\s*\}\}")

Fields = dict[str, bool]
"""Whether each is required, by its name."""
Values = dict[str, Any]
"""By name: a text, a list of texts, or a list of objects of texts."""


def folded(name: str) -> str:
    """`Client Name`, `clientName` and `client_name` are one field."""
    return re.sub(r"[\s_-]+", "_", re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name.strip())).lower()


def fields_in(texts: Iterable[str]) -> Fields:
    fields: Fields = {}
    for match in (match for text in texts for match in PLACEHOLDER.finditer(text)):
        fields[folded(match[1])] = fields.get(folded(match[1]), False) or not match[2]
    return fields


def listed(fields: Fields) -> str:
    return shortened([name if is_required else f"{name}?" for name, is_required in fields.items()])


def shortened(names: list[str]) -> str:
    more = f", and {len(names) - MAX_NAMED} more" if len(names) > MAX_NAMED else ""
    return (", ".join(names[:MAX_NAMED]) or "none") + more


def values_of(given: Mapping[str, Any], prefix: str = "") -> Values:
    """With an object's members as `client.name`. Null is empty text."""
    values: Values = {}
    for key, value in given.items():
        name = prefix + folded(key.removesuffix("?"))
        if isinstance(value, Mapping):
            values |= values_of(value, f"{name}.")
        elif isinstance(value, list):
            if len(value) > MAX_ITEMS:
                raise InvalidInput(f"{name} may have {MAX_ITEMS:,} items.")
            values[name] = [_item(each) for each in value]
            if len({type(each) for each in values[name]}) > 1:
                raise InvalidInput(f"{name} must be a list of texts or a list of objects, not of both.")
        else:
            values[name] = _text(value)
    return values


def flattened(values: Values) -> dict[str, str]:
    """With a list's items as `items.2.price` or `guests.2`, and a list of texts also as one text."""
    texts: dict[str, str] = {}
    for name, value in values.items():
        if isinstance(value, str):
            texts[name] = value
            continue
        for index, item in enumerate(value, 1):
            if isinstance(item, str):
                texts[f"{name}.{index}"] = item
            else:
                texts |= {f"{name}.{index}.{key}": text for key, text in item.items()}
        if value and isinstance(value[0], str):
            texts[name] = ", ".join(value)
    return texts


def require_known(values: Values, fields: Fields, others: Iterable[str] = ()) -> None:
    known = {re.sub(r"\.\d+(?=\.)", "", name) for name in (*fields, *others)} | fields.keys()
    for name, value in values.items():
        if isinstance(value, list) and value and isinstance(value[0], dict):
            names = [f"{name}.{key}" for item in value for key in item]
        else:
            names = [] if not value and any(each.startswith(f"{name}.") for each in known) else [name]
        if unknown := [each for each in dict.fromkeys(names) if each not in known]:
            raise InvalidInput(
                f"Nothing was written. There is no field {', '.join(unknown[:5])[:300]}."
                f" The fields are: {listed(fields)}. {NOTATION}"
            )


def _item(value: Any) -> str | dict[str, str]:
    if isinstance(value, Mapping):
        return {name: _text(each) for name, each in values_of(value).items()}
    return _text(value)


def _text(value: Any) -> str:
    if isinstance(value, list):
        if any(isinstance(each, dict | list) for each in value):
            raise InvalidInput("A list's item may hold texts, but no further objects.")
        return "\n".join(map(_text, value))
    if isinstance(value, bool):
        return "Yes" if value else "No"
    return "" if value is None else str(value).strip()
