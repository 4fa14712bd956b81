"""The part of a git index that a push concerns, read and written in a few calls however many files it has."""

import io
import os
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from .git import Git
from .names import folders_above

ORDINARY, EXECUTABLE = "100644", "100755"


@dataclass(frozen=True)
class Blob:
    mode: str
    data: bytes


class Tree:
    """`blobs` is edited in place. Names are from the checkout's top."""

    def __init__(self, git: Git, names: Collection[str]) -> None:
        self._git = git
        above = {prefix.removesuffix("/") for name in names for prefix in folders_above(name)}
        self._blocked: set[str] = set()
        self._ids: dict[str, str] = {}
        modes = {}
        for record in git.records("ls-files", "-z", "--stage"):
            facts, _, name = record.partition("\t")
            mode, object_id, stage = facts.split()
            if name in above or (name in names and (stage != "0" or mode not in (ORDINARY, EXECUTABLE))):
                self._blocked.add(name)
            elif name in names:
                modes[name], self._ids[name] = mode, object_id
        contents = self._contents(self._ids.values())
        self._saved = {
            name: Blob(mode, data) for (name, mode), data in zip(modes.items(), contents, strict=True)
        }
        self.blobs = dict(self._saved)

    def can_hold(self, name: str) -> bool:
        """Not if it is in conflict there, or is or lies below a link or a submodule."""
        return self._blocked.isdisjoint([name, *(prefix.removesuffix("/") for prefix in folders_above(name))])

    def save(self, scratch: Path) -> bool:
        """Return whether anything changed."""
        changed = {name: blob for name, blob in self.blobs.items() if blob != self._saved.get(name)}
        files = [scratch / str(number) for number in range(len(changed))]
        for file, blob in zip(files, changed.values(), strict=True):
            file.write_bytes(blob.data)
        listed = os.fsencode("".join(f"{file}\n" for file in files))
        ids = self._git.line("hash-object", "-w", "--no-filters", "--stdin-paths", given=listed).split()
        records = [f"0 {self._ids[name]}\t{name}\0" for name in self._saved if name not in self.blobs]
        records += [
            f"{blob.mode} {new}\t{name}\0" for (name, blob), new in zip(changed.items(), ids, strict=True)
        ]
        if records:
            self._git.output("update-index", "-z", "--index-info", given=os.fsencode("".join(records)))
        return bool(records)

    def _contents(self, ids: Collection[str]) -> list[bytes]:
        listed = "".join(f"{each}\n" for each in ids).encode()
        stream = io.BytesIO(self._git.output("cat-file", "--batch", given=listed))
        # Each is a line that ends in its size, then its bytes and a line end.
        return [stream.read(int(stream.readline().split()[-1]) + 1)[:-1] for _ in ids]
