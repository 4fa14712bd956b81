"""Finding content, and bringing it in and out."""

from copydesk_web.backoffice.content import browsing, transfers

BLUEPRINTS = (browsing.pages, transfers.pages)
