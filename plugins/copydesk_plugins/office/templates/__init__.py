"""Word files from templates: built-in ones, and a user's own."""

from typing import Any


def __getattr__(name: str) -> Any:
    """`TOOLS` is imported on first use, since a child process would spend most of its time on that."""
    if name != "TOOLS":
        raise AttributeError(name)
    from .tools import TOOLS

    return TOOLS
