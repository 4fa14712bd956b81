"""Users, groups and tokens."""

from copydesk_web.backoffice.people import groups, tokens, users  # noqa: F401 (they add the routes)
from copydesk_web.backoffice.people.blueprint import pages

BLUEPRINTS = (pages,)
