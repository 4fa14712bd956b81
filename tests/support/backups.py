"""Backing up and restoring in one process, and the homes that releases have left."""

import contextlib
import json
import shutil
from pathlib import Path

from copydesk.config import Config
from copydesk.opening import open_database
from copydesk.plugins.loader import load_plugins
from copydesk_migrations import backing_up, restoring
from copydesk_persistence.copying import one_transaction

RELEASES = sorted((Path(__file__).parent.parent / "migrations/releases").iterdir())


def facts_of(release):
    return json.loads((release / "facts.json").read_text())


def home_of(release, home):
    shutil.unpack_archive(release / "home.zip", home)
    return home


def back_up(site, file, **options):
    """Returns its warnings."""
    warnings = []
    backing_up.back_up(site.core.database, site.core.config, file, warnings.append, **options)
    return warnings


def restore(file, home, database_url="", told=None):
    tell = ([] if told is None else told).append
    return restoring.restore(Config(home=home, database_url=database_url), file, tell)


def database_of(home, database_url=""):
    """Not migrated."""
    config = Config(home=home, database_url=database_url)
    return contextlib.closing(open_database(config, load_plugins(home / "no-plugins")))


def rows_of(database):
    with one_transaction(database, writing=False) as tables:
        return {table.name: sorted(tables.rows(table), key=repr) for table in tables.lasting()}
