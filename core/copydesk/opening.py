"""Finding a site's home and database, and bringing them to this release."""

from copydesk.config import Config
from copydesk.errors import CopydeskError
from copydesk.plugins.registry import Registry
from copydesk.storage import Database


def prepare_home(config: Config, *, create: bool) -> None:
    if create:
        _make_home(config)
    elif not config.home.is_dir():
        raise _not_set_up(config)


def bring_up_to_date(database: Database, config: Config, registry: Registry, *, create: bool) -> None:
    state = database.schema_state()
    if state == "missing" and not create:
        raise _not_set_up(config)
    if state != "current":
        for migrations in registry.migrations.values():
            migrations.upgrade(database)


def _make_home(config: Config) -> None:
    try:
        config.home.mkdir(0o700, parents=True, exist_ok=True)
        (config.home / "plugins").mkdir(exist_ok=True)
    except OSError as error:
        raise CopydeskError(
            f"{config.home} cannot be the home: {error.strerror}. Choose another with --home."
        ) from error


def _not_set_up(config: Config) -> CopydeskError:
    return CopydeskError(
        f"There is no site in {config.home}. Run `copydesk init`, or name another with --home."
    )


def open_database(config: Config, registry: Registry) -> Database:
    scheme = config.database_url.partition(":")[0].partition("+")[0].lower() or "sqlite"
    for backend in registry.databases.values():
        if scheme in backend.schemes:
            return backend.open(config)
    raise CopydeskError(
        " ".join(["The database URL must start with sqlite:/// or postgresql://.", *registry.problems])
    )
