from copydesk.accounts.actor import Actor, ReadableSpace
from copydesk.cancellation import Cancellation
from copydesk.config import Config
from copydesk.content.reach import Reach
from copydesk.media.blobs import Blobs
from copydesk.plugins.registry import Registry
from copydesk.search.hits import Hit
from copydesk.search.keywords import search
from copydesk.storage import Database
from copydesk.vault import Vault


class Search:
    def __init__(
        self, database: Database, registry: Registry, vault: Vault, blobs: Blobs, config: Config
    ) -> None:
        self._database = database

    def find(self, actor: Actor, query: str, space: ReadableSpace = "site", take: int = 10) -> list[Hit]:
        return self.within(actor.reach(space), query, take)

    def within(self, reach: Reach, query: str, take: int) -> list[Hit]:
        with self._database.read() as uow:
            return search(uow, reach, query, take)

    def catch_up(self, cancellation: Cancellation) -> None:
        """Index what waits."""

    def close(self) -> None:
        """Let go of models and connections."""
