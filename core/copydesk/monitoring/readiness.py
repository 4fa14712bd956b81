"""Whether a process should be sent work."""

import logging
import tempfile

from copydesk.errors import CopydeskError
from copydesk.site import Site

log = logging.getLogger(__name__)


class Readiness:
    """Anyone may ask, so the reason goes only to the log, and only when it changes."""

    def __init__(self, site: Site) -> None:
        self._site = site
        self._last_obstacle = ""

    def check(self, *, is_serving: bool) -> bool:
        obstacle = self._obstacle() if is_serving and not self._site.worker.is_draining else "It is stopping."
        if obstacle != self._last_obstacle:
            self._last_obstacle = obstacle
            if obstacle:
                log.warning("This process is not ready. %s", obstacle)
            else:
                log.info("This process is ready again.")
        return not obstacle

    def _obstacle(self) -> str:
        try:
            if self._site.database.schema_state() != "current":
                return "The database's schema is not this release's. Run the release that migrated it."
            with tempfile.TemporaryFile(dir=self._site.config.home, buffering=0) as probe:
                probe.write(bytes(4096))  # A full disk still takes an empty file.
        except CopydeskError as error:
            return error.message
        except OSError as error:
            return f"The home cannot be written to: {error.strerror}."
        return ""
