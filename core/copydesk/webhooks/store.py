from typing import Protocol


class WebhookStore(Protocol):
    """Announcements, sent and waiting."""
