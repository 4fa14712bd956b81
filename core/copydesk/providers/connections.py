"""A connection: a provider, and the settings that reach it."""

import dataclasses
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Annotated, Any

from marshmallow.validate import Length

from copydesk import schemas
from copydesk.definitions.callouts import absent
from copydesk.definitions.definition import Kind, Shift
from copydesk.definitions.plugin_settings import completed_settings, secret_keys
from copydesk.plugins.registry import Registry
from copydesk.providers.limits import ConnectionLimits
from copydesk.providers.widenings import connection_widenings


@dataclass(frozen=True, kw_only=True)
class Connection:
    provider_id: Annotated[str, Length(1, 100), schemas.Fixed, schemas.Filter("providerId")]
    settings: Annotated[dict[str, Any], "As the provider defines them."] = field(default_factory=dict)
    is_active: bool = True
    limits: Annotated[ConnectionLimits | None, "Shared by all the runs of a process."] = None


def _refine(connection: Connection, registry: Registry) -> Connection:
    """A provider that is not installed may arrive later, so its settings are kept as they are."""
    provider = registry.providers.get(connection.provider_id.casefold())
    if provider is None:
        return connection
    settings = completed_settings(provider.settings, connection.settings, "The connection")
    return dataclasses.replace(connection, settings=settings)


def _secrets(connection: Connection, registry: Registry) -> list[str]:
    provider = registry.providers.get(connection.provider_id.casefold())
    return secret_keys(provider.settings if provider else None, connection.settings)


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
    own_keys=("limits",),
    lacks=lambda connection, registry: absent("provider", [connection.provider_id], registry.providers),
    widenings=_widenings,
)
