from copydesk.content.events import Event
from copydesk.storage import UnitOfWork


def queue_announcements(uow: UnitOfWork, event: Event) -> None:
    """Note what each webhook is to be sent."""
