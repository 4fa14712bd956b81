"""What was typed before, kept in the home. The caller leaves secrets out."""

import contextlib
import json
import os
from pathlib import Path

from copydesk_plugins.terminal.text import harmless

FILE = "terminal-history.jsonl"
KEPT = 500
MAX_STORED_CHARACTERS = 10_000


class History:
    def __init__(self, home: Path) -> None:
        self._file = home / FILE
        stored = self._stored()
        self.entries = stored[-KEPT:]
        self._place: int | None = None
        self._draft = ""
        if len(stored) > 2 * KEPT:
            self._write("w", self.entries)

    def add(self, text: str) -> None:
        self._place = None
        if text and self.entries[-1:] != [text]:
            self.entries.append(text)
            if len(text) <= MAX_STORED_CHARACTERS:
                self._write("a", [text])

    def step(self, by: int, shown: str) -> str:
        """The entry before or after. Beyond the newest is what was being typed."""
        if self._place is None:
            self._place = len(self.entries)
        if self._place == len(self.entries):
            self._draft = shown
        self._place = max(0, min(self._place + by, len(self.entries)))
        return [*self.entries, self._draft][self._place]

    def matching(self, words: str) -> list[str]:
        """Newest first."""
        wanted = words.casefold()
        return [each for each in dict.fromkeys(reversed(self.entries)) if wanted in each.casefold()]

    def _stored(self) -> list[str]:
        entries = []
        with contextlib.suppress(OSError):
            for line in self._file.read_bytes().splitlines():
                with contextlib.suppress(ValueError, TypeError):
                    entries.append(harmless(json.loads(line)))
        return entries

    def _write(self, mode: str, entries: list[str]) -> None:
        """A full disk must not stop a message."""
        with contextlib.suppress(OSError), open(self._file, mode, opener=_privately) as file:
            file.writelines(f"{json.dumps(each)}\n" for each in entries)


def _privately(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)
