"""What waits for a user, and the first visit."""

from copydesk_web.backoffice.home import overview, welcome

BLUEPRINTS = (overview.pages, welcome.pages)
