"""What the routes under /v1 share."""

from flask import Blueprint, request

from copydesk.inquiries.telling import Links


class ChatRoutes(Blueprint):
    scopes = ("chat",)
    """A narrowed token needs this one."""


def links() -> Links:
    return Links(request.url_root.rstrip("/"))
