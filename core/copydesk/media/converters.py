"""What a plugin implements so that a kind of document can be searched."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Protocol, TypeVar


@dataclass(frozen=True, kw_only=True)
class Converter:
    """`convert(data)` returns a file's text as Markdown, or raises `InvalidInput` saying why it cannot.

    The text of a file that has none, such as a scan, is empty.
    """

    id: str
    suffixes: tuple[str, ...]
    convert: Callable[[bytes], str]


class _HasSuffixes(Protocol):
    @property
    def suffixes(self) -> tuple[str, ...]: ...


Handler = TypeVar("Handler", bound=_HasSuffixes)


def by_suffix(handlers: Iterable[Handler], name: str) -> Handler | None:
    suffix = PurePosixPath(name).suffix.lower()
    return next((handler for handler in handlers if suffix in handler.suffixes), None)
