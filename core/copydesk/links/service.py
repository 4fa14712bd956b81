from copydesk.cancellation import Cancellation
from copydesk.storage import Database


class Links:
    def __init__(self, database: Database) -> None:
        self._database = database

    def catch_up(self, cancellation: Cancellation) -> None:
        """Index what waits."""
