"""Telling how far a long import or export has come."""

from collections.abc import Callable, Collection, Iterator
from typing import TypeVar

T = TypeVar("T")
Progress = Callable[[str, int, int], None]
"""Given what is being done, how many are done, and how many there are."""

_EVERY = 100


def unwatched(stage: str, done: int, total: int) -> None:
    pass


def counted(things: Collection[T], stage: str, progress: Progress) -> Iterator[T]:
    for done, thing in enumerate(things):
        if done % _EVERY == 0:
            progress(stage, done, len(things))
        yield thing
    if things:
        progress(stage, len(things), len(things))
