"""What a plugin's pages are built with. Their templates extend `base.html`."""

from copydesk_web.backoffice.forms import Form, Hint, Option
from copydesk_web.backoffice.pages import notify
from copydesk_web.backoffice.streaming import event_stream, last_event_id
from copydesk_web.context import actor

__all__ = ["Form", "Hint", "Option", "actor", "event_stream", "last_event_id", "notify"]
