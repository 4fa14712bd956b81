from typing import Protocol


class DeliveryStore(Protocol):
    """Published versions."""
