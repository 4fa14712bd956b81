"""What the pages share."""

import math
from collections.abc import Sequence
from typing import Any, TypeVar

from flask import render_template, request, url_for

from ..paths import folder_of, is_picture, name_of

_Row = TypeVar("_Row")


def render(template: str, path: str, **shown: Any) -> str:
    """`path` is the file or folder that the page is about."""
    helpers = {"name_of": name_of, "folder_of": folder_of, "is_picture": is_picture}
    return render_template(f"files/{template}.html", path=path, crumbs=_crumbs(path), **helpers, **shown)


def page_number(parameter: str = "page") -> int:
    return min(max(request.args.get(parameter, 1, int), 1), 1_000_000)


def paged(rows: Sequence[_Row], per_page: int, parameter: str = "page") -> tuple[Sequence[_Row], int, int]:
    """The rows of the page that is asked for, its number, and that of the last."""
    last = max(math.ceil(len(rows) / per_page), 1)
    number = min(page_number(parameter), last)
    return rows[(number - 1) * per_page : number * per_page], number, last


def _crumbs(path: str) -> list[tuple[str, str]]:
    if not path:
        return []
    folder = folder_of(path)
    return [*_crumbs(folder), (name_of(folder) or "Files", url_for(".browse", folder=folder or None))]
