"""The checks in order. Where one fails, those that depend on it are left out."""

import contextlib
from collections.abc import Callable, Iterator

from copydesk.config import Config
from copydesk.errors import CopydeskError
from copydesk.opening import open_database
from copydesk.plugins.loader import load_plugins
from copydesk.plugins.registry import Registry
from copydesk.vault import Vault
from copydesk_persistence.database import SqlDatabase
from copydesk_web.doctor import contents, installation, machine, storage, work
from copydesk_web.doctor.findings import Finding, findings


def examine(read_config: Callable[[], Config]) -> Iterator[Finding]:
    yield from findings(installation.versions)
    yield from findings(installation.extras)
    try:
        config = read_config()
    except CopydeskError as error:
        yield Finding("settings", "failure", error.message)
        return
    for check in machine.settings, machine.home, machine.disk, machine.key, machine.address, machine.port:
        yield from findings(check, config)
    yield from findings(machine.sign_on, config)
    try:
        registry = load_plugins(config.home / "plugins")
    except OSError as error:
        yield Finding("plugins", "failure", f"{error.filename} cannot be read. Check its permissions.")
        return
    yield from findings(installation.plugins, registry)
    yield from findings(work.search, registry, config)
    try:
        store = open_database(config, registry)
    except CopydeskError as error:
        yield Finding("database", "failure", error.message)
        return
    with contextlib.closing(store):
        if isinstance(store, SqlDatabase):
            yield from _of_database(store, registry, config)
        else:
            yield Finding("database", "note", "A plugin supplies it, so examine it with its own tools.")


def _of_database(store: SqlDatabase, registry: Registry, config: Config) -> Iterator[Finding]:
    for needed in storage.database, storage.schema:
        yield from (found := findings(needed, store))
        if any(each.status != "ok" for each in found):
            return
    yield from findings(storage.integrity, store)
    if storage.is_postgres(store):
        yield from findings(storage.pgvector, store, config)
        yield from findings(storage.connections, store)
        yield from findings(storage.clock, store)
    for of_secrets in contents.secrets, contents.references:
        yield from findings(of_secrets, store, registry, Vault(config.home))
    for check in contents.files, work.workers, work.queue, work.index:
        yield from findings(check, store, config)
    yield from findings(work.models, store, registry, config)
    yield from findings(contents.backup, store)
    yield from findings(contents.restore, store)
