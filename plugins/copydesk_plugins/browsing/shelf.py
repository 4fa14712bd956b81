"""The pages that a user's agents read last, so that later parts are of the same text."""

import contextlib
import hashlib
import json
import tempfile
import time
from pathlib import Path

from copydesk import ToolContext

from .readings import PART_CHARACTERS, Reading

KEPT_SECONDS = 1800
MAX_KEPT = 30


class Shelf:
    """On disk, because a run may go on in another process. Each way of reading has its own."""

    def __init__(self, context: ToolContext, way: str) -> None:
        self._folder = context.folder("web-pages")
        self._way = way

    def find(self, address: str) -> Reading | None:
        self._tidy()
        try:
            return Reading(*json.loads(self._file(address).read_bytes()))
        except FileNotFoundError:
            return None

    def keep(self, address: str, reading: Reading) -> None:
        """Under the address that was asked for, and the one that it led to."""
        for file in {self._file(address), self._file(reading.source)}:
            if len(reading.text) <= PART_CHARACTERS:
                file.unlink(missing_ok=True)
                continue
            with tempfile.NamedTemporaryFile("w", dir=self._folder, delete=False) as unfinished:
                json.dump(reading, unfinished)
            Path(unfinished.name).replace(file)
        self._tidy()

    def _file(self, address: str) -> Path:
        return self._folder / hashlib.sha256(f"{self._way} {address}".encode()).hexdigest()

    def _tidy(self) -> None:
        dated = []
        for file in self._folder.iterdir():
            with contextlib.suppress(FileNotFoundError):
                dated.append((file.stat().st_mtime, file))
        for rank, (written, file) in enumerate(sorted(dated, reverse=True)):
            if rank >= MAX_KEPT or written < time.time() - KEPT_SECONDS:
                file.unlink(missing_ok=True)
