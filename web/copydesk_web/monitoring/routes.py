"""The probes, which anyone may ask, and the metrics."""

import logging

from flask import Blueprint, Flask, Response
from flask.typing import ResponseReturnValue

from copydesk.errors import CopydeskError
from copydesk.monitoring.readiness import Readiness
from copydesk.site import Site
from copydesk.values import now
from copydesk_web.context import actor
from copydesk_web.security import anonymous

log = logging.getLogger(__name__)


def add(app: Flask, site: Site) -> None:
    readiness = Readiness(site)

    @app.get("/health")
    def health() -> ResponseReturnValue:
        try:
            site.database.schema_state()
        except CopydeskError as error:  # Anyone may ask, so the details go only to the log.
            log.error(error.message)
            return _verdict(False)
        return _verdict(True)

    @app.get("/health/live")
    @anonymous
    def liveness() -> ResponseReturnValue:
        return _verdict(True)

    @app.get("/health/ready")
    @anonymous
    def ready() -> ResponseReturnValue:
        return _verdict(readiness.check(is_serving=app.config.get("IS_SERVING", lambda: True)()))

    guarded = Blueprint("metrics", __name__)
    guarded.scopes = ("metrics", "admin")  # type: ignore[attr-defined]

    @guarded.get("/metrics")
    def scrape() -> Response:
        from copydesk_web.monitoring.metrics import CONTENT_TYPE, exposition

        return Response(exposition(site, actor()), content_type=CONTENT_TYPE)

    app.register_blueprint(guarded)


def _verdict(is_well: bool) -> ResponseReturnValue:
    return {"status": "ok" if is_well else "unavailable", "timestamp": now().isoformat()}, (
        200 if is_well else 503
    )
