"""What a plugin implements so that a kind of document can be searched."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Protocol, TypeVar

from copydesk.providers.chat import Image

MISSING_EXTRA = "missing_extra"
"""The code of an `InvalidInput` that is no fault of the file's: something has to be installed."""


@dataclass(frozen=True, kw_only=True)
class DocumentPage:
    text: str
    is_scan: bool = False
    """Whether it shows more than its text says, and so needs OCR."""
    image: Image | None = None


@dataclass(frozen=True, kw_only=True)
class Converter:
    """`convert(data)` returns a file's text as Markdown, or raises `InvalidInput` saying why it cannot.

    The text of a file that has none, such as a scan, is empty.
    """

    id: str
    suffixes: tuple[str, ...]
    convert: Callable[[bytes], str]
    paginate: Callable[[bytes, int], Sequence[DocumentPage]] | None = None
    """For an attachment, in place of `convert`: its text by pages, with images of so many of the scans."""


class _HasSuffixes(Protocol):
    @property
    def suffixes(self) -> tuple[str, ...]: ...


Handler = TypeVar("Handler", bound=_HasSuffixes)


def by_suffix(handlers: Iterable[Handler], name: str) -> Handler | None:
    suffix = PurePosixPath(name).suffix.lower()
    return next((handler for handler in handlers if suffix in handler.suffixes), None)
