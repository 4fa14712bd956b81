"""Moving secrets out of a definition's settings when it is saved, and back in when it is used."""

from collections.abc import Collection, Mapping
from typing import Any

from copydesk.definitions.definition import Document, Kind
from copydesk.definitions.store import Record
from copydesk.vault import Vault, is_reference

MASK = "********"


def take_out(
    vault: Vault, settings: Mapping[str, Any], keys: Collection[str], stored: Mapping[str, str]
) -> tuple[dict[str, Any], dict[str, str]]:
    """Return the masked settings and the sealed secrets. A mask that is sent back keeps what is stored."""
    masked, sealed = dict(settings), {}
    for key in keys:
        value = settings.get(key)
        if not isinstance(value, str) or is_reference(value):
            continue
        if value == MASK and key in stored:
            sealed[key] = stored[key]
        elif value not in (MASK, ""):
            sealed[key] = vault.seal(value)
        masked[key] = MASK if key in sealed else None
    return masked, sealed


def stay_bound(kind: Kind[Any], old: Document, new: Document) -> bool:
    """Whether stored secrets survive a change. A key must not go to a server of the editor's choosing."""
    bond = kind.secrets_bound_to
    return not bond or len({str(each["settings"].get(bond)).rstrip("/") for each in (old, new)}) == 1


def revealed_settings(vault: Vault, record: Record) -> dict[str, Any]:
    return {
        key: vault.resolve(value) if is_reference(value) else value
        for key, value in record.body["settings"].items()
    } | {
        key: vault.unseal(sealed, f"The {key} of the {record.kind} {record.alias!r}")
        for key, sealed in record.secrets.items()
    }
