import logging

from flask import Flask
from flask.typing import ResponseReturnValue

from copydesk.errors import CopydeskError
from copydesk.site import Site
from copydesk.values import now

log = logging.getLogger(__name__)


def add(app: Flask, site: Site) -> None:
    @app.get("/health")
    def health() -> ResponseReturnValue:
        try:
            site.database.schema_state()
        except CopydeskError as error:  # Anyone may ask, so the details go only to the log.
            log.error(error.message)
            return {"status": "unavailable", "timestamp": now().isoformat()}, 503
        return {"status": "ok", "timestamp": now().isoformat()}
