"""The site and the actor of the request in hand."""

from flask import current_app, g

from copydesk.accounts.actor import Actor
from copydesk.site import Site


def site() -> Site:
    current: Site = current_app.extensions["copydesk"]
    return current


def actor() -> Actor:
    """Who is asking."""
    current: Actor = g.actor
    return current
