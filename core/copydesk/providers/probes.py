"""Asking a connection whether it works, and which models it offers."""

from pathlib import Path

from copydesk.plugins.registry import Registry
from copydesk.storage import Database
from copydesk.vault import Vault


class Probes:
    def __init__(self, database: Database, registry: Registry, vault: Vault, cache: Path) -> None:
        self._database = database
        self._registry = registry
        self._vault = vault
        self._cache = cache
