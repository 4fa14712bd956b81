"""The site and the actor of the request in hand."""

from typing import TYPE_CHECKING

from flask import current_app, g

from copydesk.accounts.actor import Actor
from copydesk.site import Site

if TYPE_CHECKING:
    from copydesk_deploy.service import Deploys


def site() -> Site:
    current: Site = current_app.extensions["copydesk"]
    return current


def actor() -> Actor:
    """Who is asking."""
    current: Actor = g.actor
    return current


def deploys() -> "Deploys":
    from copydesk_deploy.service import Deploys  # An idle server need not hold it.

    return Deploys(site(), actor())
