"""What a plugin's pages, routes and commands are built with. Its templates extend `base.html`."""

import importlib
from typing import TYPE_CHECKING

from copydesk_web.acting import artifacts, see_through, workbench
from copydesk_web.api.plugin_routes import Routes
from copydesk_web.backoffice.forms import Form, Hint, Option
from copydesk_web.backoffice.moments import zone as time_zone
from copydesk_web.backoffice.pages import notify
from copydesk_web.backoffice.rendering import reply_html
from copydesk_web.backoffice.streaming import event_stream, last_event_id
from copydesk_web.context import activity, actor, shares
from copydesk_web.security import for_readers
from copydesk_web.sockets import JsonSocket, websocket

if TYPE_CHECKING:
    from copydesk_web.cli.base import Command, Group
    from copydesk_web.cli.output import print_json, show, show_table, tell

__all__ = [
    "Command",
    "Form",
    "Group",
    "Hint",
    "JsonSocket",
    "Option",
    "Routes",
    "activity",
    "actor",
    "artifacts",
    "event_stream",
    "for_readers",
    "last_event_id",
    "notify",
    "print_json",
    "reply_html",
    "see_through",
    "shares",
    "show",
    "show_table",
    "tell",
    "time_zone",
    "websocket",
    "workbench",
]


if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        """The parts for commands, which would load the whole command line into every server."""
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        home = "base" if name in ("Command", "Group") else "output"
        return getattr(importlib.import_module(f"copydesk_web.cli.{home}"), name)
