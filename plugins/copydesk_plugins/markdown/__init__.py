"""Markdown pages with YAML, TOML or JSON front matter, and YAML data files."""

from collections.abc import Mapping
from typing import Any

from copydesk import FileFormat, hookimpl


@hookimpl
def register_formats() -> list[FileFormat]:
    return [
        FileFormat(id="markdown", suffixes=(".md", ".markdown", ".mdx"), read=_read, write=_write),
        FileFormat(
            id="yaml", suffixes=(".yml", ".yaml"), read=_read_data, write=_write_data, holds_pages=False
        ),
    ]


# The parsers load on first use, so that a command which touches no file does not wait for them.
def _read(data: bytes) -> dict[str, Any]:
    from .pages import read_page

    return read_page(data)


def _write(fields: Mapping[str, Any], original: bytes | None) -> bytes:
    from .pages import write_page

    return write_page(fields, original)


def _read_data(data: bytes) -> dict[str, Any]:
    from .data_files import read_data

    return read_data(data)


def _write_data(fields: Mapping[str, Any], original: bytes | None) -> bytes:
    from .data_files import write_data

    return write_data(fields, original)
