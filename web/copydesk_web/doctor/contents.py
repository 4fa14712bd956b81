"""Checks of what the site keeps: secrets, files and backups."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import Any

from copydesk.accounts.service import Accounts
from copydesk.backups.pausing import paused_by_restore
from copydesk.channels import settings as channel_settings
from copydesk.config import Config
from copydesk.errors import CopydeskError
from copydesk.media.blobs import Blobs
from copydesk.plugins.registry import Registry
from copydesk.storage import Database
from copydesk.values import now
from copydesk.vault import Vault, is_reference
from copydesk.wording import count, some_of
from copydesk_migrations.backing_up import LAST_BACKUP
from copydesk_web.doctor.findings import Verdict

BACKUP_AGE = timedelta(days=7)


def secrets(store: Database, registry: Registry, vault: Vault) -> Iterator[Verdict]:
    locked, total = set(), 0
    for owner, sealed, _ in _holders(store, registry):
        total += len(sealed)
        try:
            for each in sealed:
                vault.unseal(each, "It")
        except CopydeskError:
            locked.add(owner)
    if locked:
        cure = "Restore the site's secret.key, or enter them again."
        yield "failure", f"This key does not open the secrets of {some_of(sorted(locked))}. {cure}"
    else:
        yield "ok", f"The key opens {count(total, 'stored secret')}."


def references(store: Database, registry: Registry, vault: Vault) -> Iterator[Verdict]:
    unset: list[Verdict] = []
    for owner, _, settings in _holders(store, registry):
        for reference in sorted(set(_references(settings))):
            try:
                vault.resolve(reference)
            except CopydeskError as error:
                unset.append(("failure", f"For {owner}: {error.message}"))
    yield from unset or [("ok", "No $ reference is unset.")]


def files(store: Database, config: Config) -> Iterator[Verdict]:
    with store.read() as uow:
        digests = uow.content.files_in_use() | uow.uploads.files_in_use()
    blobs = Blobs(folder := config.home / "files")
    if missing := sorted(digest for digest in digests if not blobs.path(digest).is_file()):
        cure = "Restore them from a backup. Every machine of a site needs the same folder."
        yield "failure", f"{folder} lacks {count(len(missing), 'file')}: {some_of(missing, 3)}. {cure}"
    else:
        yield "ok", f"None is missing, of {count(len(digests), 'file')}."


def backup(store: Database) -> Iterator[Verdict]:
    with store.read() as uow:
        noted = uow.memos.get(LAST_BACKUP)
    if not noted:
        yield "note", "None is known. Run `copydesk backup FILE`."
    elif (age := now() - datetime.fromisoformat(noted)) > BACKUP_AGE:
        yield "warning", f"The last one is {count(age.days, 'day')} old. Run `copydesk backup FILE`."
    else:
        yield "ok", f"The last one is {count(age // timedelta(hours=1), 'hour')} old."


def restore(store: Database) -> Iterator[Verdict]:
    if paused := paused_by_restore(store, Accounts(store).local_admin()):
        names = some_of([each.name for each in paused])
        yield "warning", f"It has paused {names}. If this is now the real site, run `copydesk resume`."


def _holders(store: Database, registry: Registry) -> list[tuple[str, list[str], Any]]:
    """Each definition and channel: its name, its sealed secrets, and the settings that may refer to more."""
    with store.read() as uow:
        holders = [
            (f"the {record.kind} {record.alias!r}", [*record.secrets.values()], record.body.get("settings"))
            for record in uow.definitions.everything()
        ]
        for channel in registry.channels.values():
            values = channel_settings.stored(uow, channel).values
            given = [values[key] for key in channel_settings.secret_keys(channel) if values.get(key)]
            sealed = [each for each in given if not is_reference(each)]
            holders.append((f"the channel {channel.id!r}", sealed, dict(enumerate(given))))
    return holders


def _references(settings: Any) -> Iterator[str]:
    if isinstance(settings, dict):
        for value in settings.values():
            yield from _references(value)
    elif is_reference(settings):
        yield settings
