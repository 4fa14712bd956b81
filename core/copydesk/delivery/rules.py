"""The part of the policy that says what anyone may read."""

import dataclasses
import functools
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Annotated

from marshmallow.validate import Length

from copydesk import schemas
from copydesk.content.items import MAX_FIELD_NAME_LENGTH
from copydesk.content.paths import subtree_path
from copydesk.errors import InvalidInput
from copydesk.values import Fields

ANY_ORIGIN = "*"
_ORIGIN = re.compile(r"(https?)://([a-z0-9_.-]+|\[[0-9a-f:.]+\])(:[0-9]{1,5})?/?")
_DEFAULT_PORTS = {"http": ":80", "https": ":443"}


@dataclass(frozen=True, kw_only=True)
class DeliveryRules:
    paths: Annotated[
        list[str], Length(max=100), "The subtrees whose published pages anyone may read. Empty means none."
    ] = field(default_factory=list)
    origins: Annotated[list[str], Length(max=100), "The sites whose scripts may read them, or `*`."] = field(
        default_factory=list
    )
    hidden_fields: Annotated[
        list[Annotated[str, Length(1, MAX_FIELD_NAME_LENGTH)]],
        Length(max=1000),
        schemas.Restricts,
        "The fields that are never delivered, in any case or language.",
    ] = field(default_factory=list)

    def shown(self, fields: Fields) -> Fields:
        """It also leaves out what only looks like a variant, as `notes@DE` in an imported file."""
        return {
            name: value
            for name, value in fields.items()
            if self._hidden.isdisjoint((name.casefold(), name.casefold().rpartition("@")[0]))
        }

    @functools.cached_property
    def _hidden(self) -> set[str]:
        return {name.casefold() for name in ("password", *self.hidden_fields)}


def refined(rules: DeliveryRules) -> DeliveryRules:
    return dataclasses.replace(
        rules,
        paths=_each(subtree_path, rules.paths, "paths"),
        origins=_each(_origin, rules.origins, "origins"),
        hidden_fields=_each(str.strip, rules.hidden_fields, "hiddenFields"),
    )


def _each(clean: Callable[[str], str], texts: list[str], key: str) -> list[str]:
    try:
        if not all(map(str.strip, texts)):  # An unset variable in a script must not open the whole site.
            raise InvalidInput("One of them is blank. Remove it.")
        return list(dict.fromkeys(map(clean, texts)))
    except InvalidInput as error:
        raise schemas.invalid("The policy", {f"delivery.{key}": [error.message]}) from error


def _origin(text: str) -> str:
    """As a browser spells it."""
    if text == ANY_ORIGIN:
        return text
    if not (match := _ORIGIN.fullmatch(text.strip().lower())):
        raise InvalidInput(f"{text[:200]!r} is not an origin. Write it as https://www.example.org, or *.")
    scheme, host, port = match.groups("")
    return f"{scheme}://{host}{'' if port == _DEFAULT_PORTS[scheme] else port}"
