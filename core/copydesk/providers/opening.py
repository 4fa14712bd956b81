"""From a stored connection to its provider and revealed settings, if it may be used."""

from typing import Any

from copydesk import schemas
from copydesk.definitions.personal import personal_faults
from copydesk.definitions.secrets import revealed_settings
from copydesk.definitions.store import Record
from copydesk.errors import ModelError
from copydesk.plugins.registry import Registry
from copydesk.policy import Policy
from copydesk.providers.connections import CONNECTION
from copydesk.providers.provider import Provider
from copydesk.vault import Vault
from copydesk.wording import suggestion


def open_connection(
    record: Record, policy: Policy, registry: Registry, vault: Vault
) -> tuple[Provider[Any], Any]:
    """Return the provider and its settings, or raise a `CopydeskError` that says what is in the way.

    Whether the connection is the actor's to use is for the caller to check.
    """
    connection, what = CONNECTION.definition(record).body, f"The connection {record.alias!r}"
    if not connection.is_active:
        raise _unavailable(f"{what} is switched off. Set its isActive.")
    # It was checked when it was saved, but an admin may have changed the policy since.
    if record.owner_id and (faults := personal_faults(connection.settings, policy)):
        raise _unavailable(schemas.invalid(what, {"settings": faults}).message)
    provider = registry.providers.get(connection.provider_id.casefold())
    if provider is None:
        raise _unavailable(
            f"{what} needs the provider {connection.provider_id!r}, which no plugin here offers."
            f" {suggestion(connection.provider_id, registry.providers)}"
        )
    return provider, schemas.load(provider.settings, revealed_settings(vault, record), what)


def _unavailable(message: str) -> ModelError:
    return ModelError(message, code="unavailable")
