"""The site and the actor of the request in hand."""

from typing import TYPE_CHECKING
from uuid import UUID

from flask import current_app, g
from werkzeug.exceptions import Unauthorized

from copydesk.accounts.actor import Actor
from copydesk.site import Site
from copydesk.workbench import pages
from copydesk.workbench.bench import Workbench
from copydesk.workbench.pages import Share

if TYPE_CHECKING:
    from copydesk.activity.service import Activity
    from copydesk_deploy.service import Deploys


def site() -> Site:
    current: Site = current_app.extensions["copydesk"]
    return current


def actor() -> Actor:
    """Who is asking."""
    current: Actor = g.actor
    return current


def workbench() -> Workbench:
    """What may be done for the user who is asking."""
    if "workbench" not in g:
        if g.actor is None:
            raise Unauthorized("Sign in first.")
        g.workbench = site().workbench(actor())
    current: Workbench = g.workbench
    return current


def activity() -> "Activity":
    """What is going on, as far as the user who is asking may see. Keep it, and `look` again and again."""
    from copydesk.activity.service import Activity

    here = site()
    return Activity(here.database, here.chats, here.runs, here.inquiries.sessions, actor)


def shares(page_id: UUID | None = None) -> list[Share]:
    """The private pages that users have shared, or just that one. Show only what is meant for readers."""
    return pages.shares(site().database, page_id)


def deploys() -> "Deploys":
    from copydesk_deploy.service import Deploys  # An idle server need not hold it.

    return Deploys(site(), actor())
