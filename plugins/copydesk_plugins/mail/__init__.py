"""Tools for a user's own mailbox: search and read over IMAP, and send over SMTP after approval."""

from collections.abc import Sequence

from copydesk import Api, MenuEntry, Pages, Tool, hookimpl


def _routes() -> Sequence[object]:
    from copydesk_plugins.mail.web.api import routes

    return [routes]


def _pages() -> object:
    from copydesk_plugins.mail.web.pages import pages

    return pages


@hookimpl
def register_tools() -> list[Tool]:
    from copydesk_plugins.mail.tools import read_mail, search_mail, send_mail

    return [search_mail, read_mail, send_mail]


@hookimpl
def register_apis() -> list[Api]:
    return [Api(id="mail", routes=_routes)]


@hookimpl
def register_pages() -> list[Pages]:
    return [Pages(id="mail", blueprint=_pages, menu=[MenuEntry("Mailbox", icon="mail")])]
