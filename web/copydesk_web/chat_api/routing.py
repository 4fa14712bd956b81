"""What the routes under /v1 share."""

from flask import Blueprint

from copydesk.inquiries.telling import Links
from copydesk_web.addresses import public_root


class ChatRoutes(Blueprint):
    scopes = ("chat",)
    """A narrowed token needs this one."""


def links() -> Links:
    return Links(public_root())
