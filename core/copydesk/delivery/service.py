from copydesk.media.blobs import Blobs
from copydesk.storage import Database


class Delivery:
    def __init__(self, database: Database, blobs: Blobs) -> None:
        self._database = database
