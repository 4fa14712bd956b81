"""A connection: a provider, and the settings that reach it."""

import dataclasses
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Annotated, Any

from marshmallow.validate import Length

from copydesk import schemas
from copydesk.definitions.callouts import absent
from copydesk.definitions.definition import Kind, Shift
from copydesk.errors import InvalidInput
from copydesk.plugins.registry import Registry
from copydesk.providers.widenings import connection_widenings
from copydesk.vault import is_reference
from copydesk.wording import suggestion

_SOUNDS_SECRET = re.compile("key|secret|token|password", re.IGNORECASE)


@dataclass(frozen=True, kw_only=True)
class Connection:
    provider_id: Annotated[str, Length(1, 100), schemas.Fixed, schemas.Filter("providerId")]
    settings: Annotated[dict[str, Any], "As the provider defines them."] = field(default_factory=dict)
    is_active: bool = True


def _refine(connection: Connection, registry: Registry) -> Connection:
    """A provider that is not installed may arrive later, so its settings are kept as they are."""
    provider = registry.providers.get(connection.provider_id.casefold())
    if provider is None:
        return connection
    known = [schemas.camel(name) for name in schemas.markers(provider.settings)]
    settings = schemas.match_keys(connection.settings, known)
    # A misspelt endpoint would otherwise send the key and the pages to the provider's default one.
    if unknown := [key for key, value in settings.items() if key not in known and value is not None]:
        faults = {key: [f"There is no such setting. {suggestion(key, known)}"] for key in unknown}
        raise schemas.invalid("The connection", {"settings": faults})
    references = {key: value for key, value in settings.items() if is_reference(value)}
    try:
        literal = {key: value for key, value in settings.items() if key not in references}
        defaults = schemas.dump(schemas.load(provider.settings, literal, "The settings"))
    except InvalidInput as error:
        if faults := {key: texts for key, texts in error.errors.items() if key not in references}:
            raise schemas.invalid("The connection", {"settings": faults}) from error
        defaults = {}
    return dataclasses.replace(connection, settings=settings | defaults | references)


def _secrets(connection: Connection, registry: Registry) -> list[str]:
    provider = registry.providers.get(connection.provider_id.casefold())
    notes = schemas.markers(provider.settings) if provider else {}
    declared = {schemas.camel(name): schemas.Secret in marks for name, marks in notes.items()}
    return [key for key in connection.settings if declared.get(key, _SOUNDS_SECRET.search(key))]


def _widenings(shift: Shift[Connection]) -> Iterator[str]:
    both = filter(None, (shift.old, shift.new))
    return connection_widenings(shift, {key for each in both for key in _secrets(each, shift.registry)})


CONNECTION = Kind(
    name="connection",
    body=Connection,
    refine=_refine,
    secrets=_secrets,
    secrets_bound_to="endpoint",
    admins_only=True,
    can_be_personal=True,
    lacks=lambda connection, registry: absent("provider", [connection.provider_id], registry.providers),
    widenings=_widenings,
)
