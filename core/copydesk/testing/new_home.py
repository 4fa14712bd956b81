"""A new home is made once and then copied, since the migrations take longer than most tests."""

import functools
import tempfile
from pathlib import Path

from copydesk.config import Config
from copydesk.opening import prepare_home
from copydesk.plugins.loader import installed_plugins
from copydesk.site import Site
from copydesk.vault import Vault


def copy_new_home(config: Config) -> bool:
    """Give a new site on SQLite the database that `init` would. Says whether that is all it needs."""
    has_own_model = config.model_url or config.model or config.model_key
    if config.database_url or has_own_model or (config.home / "copydesk.db").exists():
        return False
    prepare_home(config, create=True)
    Vault(config.home).create_key()
    (config.home / "copydesk.db").write_bytes(_new_database(installed_plugins()))
    return not any((config.home / "plugins").iterdir())


@functools.cache
def _new_database(_plugins: object) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        Site(Config(home=Path(folder), embeddings="off"), create=True).close()
        return Path(folder, "copydesk.db").read_bytes()
