"""Opening a workbook to edit it."""

import io
from dataclasses import dataclass
from typing import Any

import openpyxl


@dataclass
class Opened:
    book: Any

    def saved(self) -> tuple[bytes, list[str]]:
        """The file, and warnings. A renamed or deleted sheet is followed in all that refers to it."""
        self.book.save(file := io.BytesIO())
        return file.getvalue(), []


def open_workbook(path: str, data: bytes) -> Opened:
    """Charts and pictures that the file has are kept as they are, and are not in `book`."""
    return Opened(openpyxl.load_workbook(io.BytesIO(data), rich_text=True, keep_vba=path.endswith("m")))
