"""The one store for files. A file is named by its digest, so it never changes and is kept once."""

import contextlib
import hashlib
import os
import time
from collections.abc import Container
from datetime import datetime
from pathlib import Path
from typing import IO
from uuid import uuid4

from copydesk.errors import InvalidInput

MAX_FILE_BYTES = 30_000_000
_UNCLAIMED_SECONDS = 3600


class Blobs:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def path(self, digest: str) -> Path:
        return self._folder / digest

    def put(self, stream: IO[bytes]) -> tuple[str, int]:
        """Return the digest and the size."""
        self._folder.mkdir(0o700, exist_ok=True)
        digest, unfinished = hashlib.sha256(), self._folder / f".{uuid4().hex}"
        try:
            with unfinished.open("wb") as file:
                while block := stream.read(1 << 20):
                    digest.update(block)
                    file.write(block)
                    if file.tell() > MAX_FILE_BYTES:
                        raise InvalidInput(
                            f"A file may have {MAX_FILE_BYTES // 10**6} MB. Shrink or split it."
                        )
                if not (size := file.tell()):
                    raise InvalidInput("The file is empty. Send its bytes.")
                file.flush()
                os.fsync(file.fileno())
            try:
                unfinished.replace(self.path(digest.hexdigest()))
            except PermissionError:  # Windows replaces no file that is being read. It has the same bytes.
                os.utime(self.path(digest.hexdigest()))
        finally:
            unfinished.unlink(missing_ok=True)
        return digest.hexdigest(), size

    def discard(self, digest: str, claimed_at: datetime) -> None:
        """Remove a file that nothing uses, unless it has been put again since that claim was made."""
        with contextlib.suppress(FileNotFoundError):
            if self.path(digest).stat().st_mtime <= claimed_at.timestamp():
                self.path(digest).unlink()

    def keep_only(self, digests: Container[str]) -> None:
        """A new file stays too: the item that it belongs to may be about to be saved."""
        for file in self._folder.glob("*"):
            if file.name not in digests and file.stat().st_mtime < time.time() - _UNCLAIMED_SECONDS:
                file.unlink(missing_ok=True)
