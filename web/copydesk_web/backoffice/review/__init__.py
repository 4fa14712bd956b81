"""Reviewing change sets."""

from copydesk_web.backoffice.review import deciding, listing, reading, revising
from copydesk_web.backoffice.review.routes import pages

__all__ = ["BLUEPRINTS", "deciding", "listing", "reading", "revising"]

BLUEPRINTS = (pages,)
