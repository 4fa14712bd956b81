"""What a plugin implements so that pages can live in a kind of file."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True, kw_only=True)
class FileFormat:
    """Turns a file into a page's fields and back.

    `read(data)` returns JSON values, or raises `InvalidInput` saying what is wrong and where.
    `write(fields, original)` returns a file that reads back as exactly `fields`, and that differs from
    `original` only where they do. A new page has no original, and takes the first suffix.
    """

    id: str
    suffixes: tuple[str, ...]
    read: Callable[[bytes], dict[str, Any]]
    write: Callable[[Mapping[str, Any], bytes | None], bytes]
    holds_pages: bool = True
    """If false, these are a site's data files, which only a connected folder takes."""
