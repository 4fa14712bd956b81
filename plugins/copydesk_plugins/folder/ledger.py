"""What pushes did to the folder, kept in Copydesk's home: to commit it after a failure, and to undo it."""

import contextlib
import dataclasses
import hashlib
import json
import time
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from .disk import File
from .names import key_of

KEPT_SECONDS = 365 * 24 * 3600


@dataclass(frozen=True)
class Step:
    """A creation has no `before`, and a deletion no `after`."""

    before: File | None
    after: File | None
    deleted_at: float | None = None
    """If `before` is a deleted file that comes back."""
    at: float = field(default_factory=time.time)

    @property
    def names(self) -> list[str]:
        return [file.name for file in (self.before, self.after) if file]


class Ledger:
    """Only one pull or push of a folder runs at a time, so it needs no lock."""

    def __init__(self, place: Path) -> None:
        self._unfinished = place / "unfinished"
        self._kept = place / "kept"
        self._last_number: int | None = None

    @contextlib.contextmanager
    def taking(self, step: Step) -> Iterator[None]:
        """It is noted first, because a step that was taken but not noted would never be committed."""
        if self._last_number is None:
            self._last_number = max((int(file.stem) for file in self._unfinished.glob("*.json")), default=0)
        self._last_number += 1
        note = self._unfinished / f"{self._last_number:09}.json"
        _save(note, step)
        try:
            yield
        except Exception:
            note.unlink()
            raise

    def has_written(self, file: File) -> bool:
        written = (step.after for _, step in self._notes() if step.after)
        return any((each.name, each.data) == (file.name, file.data) for each in written)

    @contextlib.contextmanager
    def finishing(self, keys: Collection[str]) -> Iterator[list[Step]]:
        """The steps that concern these entries, in order. They are forgotten unless the block fails."""
        wanted = set(keys)
        notes = {note: step for note, step in self._notes() if wanted.intersection(map(key_of, step.names))}
        yield list(notes.values())
        for note in notes:
            note.unlink()
        for file in self._kept.glob("*"):
            if file.stat().st_mtime < time.time() - KEPT_SECONDS:
                file.unlink()

    def keep(self, step: Step, *outcome: object) -> None:
        """For a step that fields and paths alone cannot reverse. `outcome` is JSON to recall it by."""
        _save(self._kept_as(outcome), dataclasses.replace(step, after=None))

    def recall(self, *outcome: object) -> Step | None:
        return _load(self._kept_as(outcome))

    def _kept_as(self, outcome: object) -> Path:
        digest = hashlib.sha256(json.dumps(outcome, sort_keys=True).encode())
        return self._kept / f"{digest.hexdigest()}.json"

    def _notes(self) -> Iterator[tuple[Path, Step]]:
        for note in sorted(self._unfinished.glob("*.json")):
            if step := _load(note):
                yield note, step


def _save(place: Path, step: Step) -> None:
    place.parent.mkdir(parents=True, exist_ok=True)
    partial = place.with_suffix(".partial")
    partial.write_text(json.dumps(dataclasses.asdict(step), default=lambda data: data.decode("latin-1")))
    partial.replace(place)


def _load(place: Path) -> Step | None:
    try:
        saved = json.loads(place.read_bytes())
    except (FileNotFoundError, ValueError):  # A power cut can leave it empty.
        return None
    return Step(**saved | {side: _file(saved[side]) for side in ("before", "after")})


def _file(saved: dict[str, Any] | None) -> File | None:
    return File(saved["name"], saved["data"].encode("latin-1"), saved["mode"]) if saved else None
