"""Keeping a folder's texts on disk, so that memory holds only their names."""

import contextlib
import os
import pickle
import tempfile
import threading
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import IO, Generic, TypeVar, cast

from copydesk.errors import CopydeskError

T = TypeVar("T")

BATCH_PAGES = 250
BATCH_BYTES = 4_000_000
_ON_DISK = "/var/tmp"  # /tmp is often memory.


@dataclass(frozen=True, slots=True)
class Kept(Generic[T]):
    spool: "Spool"
    offset: int
    size: int

    def get(self) -> T:
        return cast(T, pickle.loads(self.spool.read(self.offset, self.size)))


class Spool:
    """A file without a name, which nobody else can read or write, and which goes when the process does."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._size = 0
        self._position = threading.Lock()  # Windows has no `pread`.

    def read(self, offset: int, size: int) -> bytes:
        with self._position:
            self._file.seek(offset)
            return self._file.read(size)

    def keep(self, value: T) -> Kept[T]:
        data = pickle.dumps(value)
        kept: Kept[T] = Kept(self, self._size, len(data))
        try:
            with self._position:
                self._file.seek(self._size)
                while data:
                    data = data[self._file.write(data) :]
        except OSError as error:
            raise CopydeskError(
                f"A temporary file cannot be written: {error.strerror}. Nothing was changed."
                " Make room, or set TMPDIR to another folder."
            ) from error
        self._size += kept.size
        return kept


@contextlib.contextmanager
def new_spool() -> Iterator[Spool]:
    folder = _ON_DISK if "TMPDIR" not in os.environ and os.access(_ON_DISK, os.W_OK) else None
    with tempfile.TemporaryFile(buffering=0, dir=folder) as file:
        yield Spool(file)


def in_batches(things: Iterable[T], size: Callable[[T], int]) -> Iterator[list[T]]:
    """As many at a time as may be in memory together."""
    batch: list[T] = []
    weight = 0
    for thing in things:
        batch.append(thing)
        weight += size(thing)
        if weight >= BATCH_BYTES or len(batch) >= BATCH_PAGES:
            yield batch
            batch, weight = [], 0
    if batch:
        yield batch
