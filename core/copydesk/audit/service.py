"""Reading the audit log and the sums of usage."""

from copydesk.storage import Database


class Audit:
    def __init__(self, database: Database) -> None:
        self._database = database
