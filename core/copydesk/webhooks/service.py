from copydesk.cancellation import Cancellation
from copydesk.storage import Database
from copydesk.vault import Vault


class Webhooks:
    def __init__(self, database: Database, vault: Vault) -> None:
        self._database = database

    def catch_up(self, cancellation: Cancellation) -> None:
        """Send what is due."""
