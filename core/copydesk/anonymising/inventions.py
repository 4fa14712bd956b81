"""A placeholder that a model made up stands for nothing, so it must not become content."""

from collections.abc import Collection
from typing import Any

from copydesk.errors import InvalidInput

INVENTED = "inventedPlaceholders"
"""The key under which a call's audit entry lists them."""


def refuse_invented(value: Any, invented: Collection[str], what: str) -> None:
    if invented:
        written = str(value).replace("\\", "").upper()
        if found := sorted(each for each in tuple(invented) if each in written):
            raise InvalidInput(
                f"Nothing was staged: {what} holds {found[0]}, a placeholder that stands for nothing."
                " Copy each placeholder exactly, and make none up."
            )
