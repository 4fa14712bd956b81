"""The one object through which a plugin acts for the user who is asking."""

import contextlib
import dataclasses
from collections.abc import Iterator
from contextlib import AbstractContextManager
from typing import Any, cast

from copydesk import schemas
from copydesk.accounts.actor import Actor, Right
from copydesk.agents.access import decide_user
from copydesk.agents.agent import AGENT
from copydesk.belongings.belongings import Belongings
from copydesk.belongings.holder import Holder
from copydesk.belongings.lockers import Lockers
from copydesk.channels.desk import ChannelDesk
from copydesk.definitions.lookup import get_record, sight
from copydesk.definitions.service import Definitions
from copydesk.errors import Forbidden
from copydesk.plugins.registry import Registry
from copydesk.providers.preferences import Preference, Preferences
from copydesk.records.records import Records
from copydesk.records.store import Collection
from copydesk.runs.service import Runs
from copydesk.runs.worker import Worker
from copydesk.schedules.service import Schedules
from copydesk.storage import Database, UnitOfWork
from copydesk.workbench.definitions import Catalog
from copydesk.workbench.pages import PrivatePages
from copydesk.workbench.runs import OwnRuns


class Workbench(Belongings):
    """A user's private pages, records, runs and models, with that user's rights. It lasts for one request."""

    def __init__(
        self, database: Database, registry: Registry, lockers: Lockers, worker: Worker, actor: Actor
    ) -> None:
        self._registry = registry
        self._joint = _Joint(database)
        self._database = cast(Database, self._joint)
        self._lockers = dataclasses.replace(lockers, database=self._database)
        self._worker = worker
        self._actor = actor
        self.user: dict[str, Any] = schemas.dump(actor.user)
        """As `GET /me` gives it."""
        self.runs = OwnRuns(Runs(self._database, registry, worker), actor)

    @property
    def pages(self) -> PrivatePages:
        self._actor.require_scope("content")
        return PrivatePages(self._database, self._actor)

    @property
    def definitions(self) -> Catalog:
        service = Definitions(self._database, self._registry, self._lockers.vault)
        return Catalog(self._database, self._registry, service, self._actor)

    @property
    def schedules(self) -> Schedules:
        self._actor.require_scope("chat")
        return Schedules(self._database, self._registry, self._actor)

    def agents(self) -> list[dict[str, Any]]:
        """The `alias`, `name` and `description` of those that the user may start, unless they are hidden."""
        startable = Runs(self._database, self._registry, self._worker).startable(self._actor)
        return [
            {"alias": each.alias, "name": each.name, "description": each.body.description}
            for each in startable
        ]

    def channel(self, channel_id: str) -> ChannelDesk:
        """It takes an admin."""
        return ChannelDesk(self._database, self._registry, self._lockers.vault, self._actor, channel_id)

    def records(self, collection: str) -> Records:
        """Begin the name with your plugin's, as in `glossary/terms`. They need the rights that pages do."""
        self._actor.require_scope("content")
        return Records(self._database, Collection(self._actor.id, collection), self._actor.decide(Right.EDIT))

    @contextlib.contextmanager
    def together(self) -> Iterator[None]:
        """Within it, all is saved or nothing is. Other writers wait, so do nothing slow there."""
        if self._joint.uow:
            yield
            return
        with self._database.write() as uow:
            uow.accounts.user_known_as(self._actor.id)  # A lock, which the steps of their runs take too.
            self._joint.uow = uow
            try:
                yield
            finally:
                self._joint.uow = None
        self._worker.wake()

    def agent_config(self, alias: str) -> dict[str, Any]:
        """The `config` of an agent that is open to the user, as the API gives it."""
        with self._database.read() as uow:
            agent = AGENT.definition(get_record(uow, AGENT, alias, sight(self._actor, AGENT))).body
        if not (standing := decide_user(agent, Actor(self._actor.user))).allowed:
            raise Forbidden(f"The agent {alias!r} cannot be used. {standing.reason} Ask an admin.")
        config: dict[str, Any] = schemas.dump(agent)["config"]
        return config

    def profiles(self) -> list[dict[str, Any]]:
        """Those that the user may choose, as `GET /me/profiles` gives them."""
        return list(map(schemas.dump, Preferences(self._database).choices(self._actor)))

    def prefer_profile(self, profile: str | None) -> None:
        """Make one the user's default. None follows the site's."""
        preference = schemas.load(Preference, {"profile": profile}, "The choice")
        self._actor = Preferences(self._database).choose(self._actor, preference)

    def _held(self) -> tuple[Lockers, Holder]:
        return self._lockers, Holder(self._actor)


class _Joint:
    """The database, whose units of work all become one while that is open."""

    def __init__(self, database: Database) -> None:
        self.uow: UnitOfWork | None = None
        self._database = database

    def read(self) -> AbstractContextManager[UnitOfWork]:
        return contextlib.nullcontext(self.uow) if self.uow else self._database.read()

    def write(self) -> AbstractContextManager[UnitOfWork]:
        return contextlib.nullcontext(self.uow) if self.uow else self._database.write()
