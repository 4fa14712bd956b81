"""These pages are for admins alone."""

from flask import Blueprint

from copydesk.accounts.actor import Right
from copydesk_web.context import actor

pages = Blueprint("system", __name__)


@pages.before_request
def _admit() -> None:
    actor().require(Right.ADMINISTER)
