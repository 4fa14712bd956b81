"""What one person has sent, and has not been answered yet."""

import asyncio
import contextlib
import re
import time
from collections import deque
from dataclasses import dataclass, field
from typing import Literal

from telethon import types

MAX_WAITING = 20
MAX_ALBUM_PARTS = 10
ALBUM_SECONDS = 1.0
"""An album comes as one message for each file, and nothing marks the last."""

_COMMAND = re.compile(r"/(new|stop|help|start)(?:@\w+)?|/(start) \S+", re.IGNORECASE)


@dataclass
class Letter:
    """A message, or all those of an album."""

    text: str
    parts: list[types.Message]
    added_at: float = field(default_factory=time.monotonic)

    @property
    def album(self) -> int | None:
        album: int | None = self.parts[0].grouped_id
        return album


@dataclass(frozen=True)
class Notice:
    """Something that the channel says in its turn, after doing `deed` to the conversation."""

    text: str
    deed: Literal["stop", "end"] | None = None


def command_in(text: str) -> str:
    """Anything else with a slash is for the agent, as a page's path is."""
    match = _COMMAND.fullmatch(text.strip())
    return (match[1] or match[2]).lower() if match else ""


class Backlog:
    def __init__(self) -> None:
        self._waiting: deque[Letter | Notice] = deque()
        self._arrival = asyncio.Event()

    def __len__(self) -> int:
        return len(self._waiting)

    def add(self, new: Letter | Notice) -> bool:
        """Whether there was room."""
        if isinstance(new, Letter) and (album := self._album_of(new)):
            album.text = "\n".join(filter(None, [album.text, new.text]))
            album.parts += new.parts
            album.added_at = new.added_at
        elif len(self._waiting) < MAX_WAITING:
            self._waiting.append(new)
            self._arrival.set()
        else:
            return False
        return True

    def clear(self) -> None:
        self._waiting.clear()

    async def next(self, seconds: float) -> Letter | Notice | None:
        """None if nothing comes in that time."""
        if not self._waiting:
            self._arrival.clear()
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(seconds):
                    await self._arrival.wait()
        while (pause := self._seconds_until_whole()) > 0:
            await asyncio.sleep(pause)
        return self._waiting.popleft() if self._waiting else None

    def _album_of(self, part: Letter) -> Letter | None:
        last = self._waiting[-1] if self._waiting else None
        if isinstance(last, Letter) and part.album and last.album == part.album:
            return last if len(last.parts) < MAX_ALBUM_PARTS else None
        return None

    def _seconds_until_whole(self) -> float:
        first = self._waiting[0] if len(self._waiting) == 1 else None
        if isinstance(first, Letter) and first.album:
            return first.added_at + ALBUM_SECONDS - time.monotonic()
        return 0
