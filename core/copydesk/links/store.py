from typing import Protocol


class LinkStore(Protocol):
    """The link index."""
