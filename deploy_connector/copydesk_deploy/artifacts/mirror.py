"""Keeping a folder of artifacts current while a server runs."""

import logging
import threading
from pathlib import Path

from copydesk.cancellation import Cancellation, Cancelled
from copydesk.definitions.writing import generation
from copydesk.locks import wait_for_lock
from copydesk.site import Site
from copydesk_deploy.artifacts.exporting import export
from copydesk_deploy.artifacts.folders import write_folder
from copydesk_deploy.plan import Selection
from copydesk_deploy.state import State

POLL_SECONDS = 1
PATIENCE_SECONDS = 2

log = logging.getLogger(__name__)


class Mirror:
    """It follows the database, so it also sees what other processes save, and what a crash kept from it."""

    def __init__(self, site: Site, folder: Path) -> None:
        self._site = site
        self._folder = folder
        self._written: str | None = ""
        self._awaited: str | None = ""
        self._last_fault = ""
        self._woken = threading.Event()
        self._done = threading.Condition()
        self._stopping = Cancellation()
        self._thread = threading.Thread(target=self._follow, name="deploy folder", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        self._stopping.request()
        self._woken.set()
        self._thread.join()

    def catch_up(self) -> None:
        """Wait a little for the files, so that whoever has just saved finds them written."""
        with self._site.database.read() as uow:
            wanted = generation(uow)
        with self._done:
            if wanted != self._written and wanted != self._awaited and not self._last_fault:
                self._awaited = wanted
                self._woken.set()
                self._done.wait_for(lambda: self._written == wanted or self._last_fault, PATIENCE_SECONDS)

    def _follow(self) -> None:
        while not self._stopping.requested:
            self._woken.clear()
            try:
                self._refresh()
                self._last_fault = ""
            except Cancelled:
                return
            except Exception as error:  # The save itself has succeeded, and this is tried again.
                if str(error) != self._last_fault:
                    log.error("%s cannot be kept current. %s", self._folder, error)
                self._last_fault = str(error)
            with self._done:
                self._done.notify_all()
            self._woken.wait(POLL_SECONDS)

    def _refresh(self) -> None:
        with self._site.database.read() as uow:
            if generation(uow) == self._written:
                return
        # Servers may share the folder. In turn, none can put back what a newer save has removed.
        lock = wait_for_lock(self._site.database, "deploy-folder", self._stopping)
        try:
            self._write()
        finally:
            lock.release()

    def _write(self) -> None:
        with self._site.database.read() as uow:
            current = generation(uow)
            state = State(uow, self._site.registry)
        for warning in write_folder(self._folder, export(state, Selection()), skip_strangers=True).warnings:
            log.warning(warning)
        self._written = current
