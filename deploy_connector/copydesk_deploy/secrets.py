"""Secrets stay where they are: none leaves a site, and a deploy takes none away unannounced."""

import contextlib
from collections.abc import Iterable, Iterator
from typing import Any

from copydesk.definitions.definition import Document, Kind
from copydesk.definitions.secrets import MASK, stay_bound
from copydesk.definitions.store import Record
from copydesk.errors import CopydeskError, InvalidInput
from copydesk.plugins.registry import Registry
from copydesk.values import ABSENT
from copydesk.vault import Vault, is_reference
from copydesk_deploy.documents import Checked, checked
from copydesk_deploy.planning.intent import Intent
from copydesk_deploy.report import Report


def split(kind: Kind[Any], whole: Checked, registry: Registry) -> tuple[Document, dict[str, str]]:
    """The document with only references in its secret settings, and whatever else stood there."""
    if not kind.secrets_bound_to:
        return whole.document, {}
    settings, keys = whole.document["settings"], _keys(kind, whole, registry)
    taken = {key: settings[key] for key in keys if not is_reference(settings[key])}
    kept = {key: value for key, value in settings.items() if key not in taken}
    return whole.document | {"settings": kept}, {key: value for key, value in taken.items() if value}


def fillable(kind: Kind[Any], document: Document, keys: Iterable[str], registry: Registry) -> Iterator[str]:
    """Those of these settings that are unset and can hold a secret. A file may name any."""
    for key in keys if kind.secrets_bound_to else ():
        with contextlib.suppress(InvalidInput):
            filled = checked(kind, _with_setting(document, key, MASK), registry)
            yield from (
                each
                for each in kind.secrets(filled.body, registry)
                if each.casefold() == key.casefold() and document["settings"].get(each) is None
            )


def with_targets_own(intent: Intent, target: Checked, registry: Registry) -> tuple[Any, Document]:
    """The base and the wanted document, agreeing with the target on each secret that the source omits."""
    assert intent.wanted
    base, wanted = intent.base, intent.wanted.document
    for key in _keys(intent.kind, target, registry):
        own = target.document["settings"][key]
        was = base["settings"].get(key) if isinstance(base, dict) else None
        # Only a reference that a deploy has brought does a deploy take away.
        is_withdrawn = is_reference(was) and own == was and key not in intent.needed_secrets
        if wanted["settings"].get(key) is None and not is_withdrawn:
            wanted = _with_setting(wanted, key, own)
            base = _with_setting(base, key, own) if isinstance(base, dict) else base
        elif own is None and was is None:  # The target has none, so the source's reference is welcome.
            base = _with_setting(base, key, None) if isinstance(base, dict) else base
    return base, wanted


def settled(
    intent: Intent, merged: Document, old: Record | None, report: Report
) -> tuple[Document, dict[str, str]]:
    """The document with a mask for each secret that it will have, and those secrets, sealed."""
    kind, held = intent.kind, old.secrets if old else {}
    if not (held or intent.needed_secrets or intent.spare_secrets):
        return merged, {}
    assert intent.wanted
    kept = held if old and stay_bound(kind, old.body, merged) else {}
    spare = intent.spare_secrets if stay_bound(kind, intent.wanted.document, merged) else {}
    sealed = {}
    for key in sorted({*held, *intent.needed_secrets, *intent.spare_secrets}):
        value = merged["settings"].get(key, ABSENT)
        if value != MASK and not (value in (None, ABSENT) and key in intent.needed_secrets):
            continue
        if secret := kept.get(key) or spare.get(key):
            sealed[key], merged = secret, _with_setting(merged, key, MASK)
            continue
        merged = _with_setting(merged, key, None)
        fault = (
            f"loses its stored {key}, because its {kind.secrets_bound_to} changes"
            if key in held
            else f"has no {key} on the target"
        )
        report.warn("missing_secret", intent.about, f"{intent.about.title} {fault}. Enter one there.")
    return merged, sealed


def unset_references(kind: Kind[Any], document: Document, vault: Vault) -> list[str]:
    if not kind.secrets_bound_to:
        return []
    unset = []
    for reference in filter(is_reference, document["settings"].values()):
        try:
            vault.resolve(reference)
        except CopydeskError as error:
            unset.append(error.message)
    return unset


def _keys(kind: Kind[Any], whole: Checked, registry: Registry) -> list[str]:
    """Without its provider, a secret is told by its mask or its name, and is never a number."""
    named = kind.secrets(whole.body, registry)
    settings = whole.document["settings"].items()
    return [
        key for key, value in settings if value == MASK or (key in named and isinstance(value, str | None))
    ]


def _with_setting(document: Document, key: str, value: Any) -> Document:
    return document | {"settings": document["settings"] | {key: value}}
