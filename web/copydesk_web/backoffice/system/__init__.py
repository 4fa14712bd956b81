"""Plugins, sources, indexing and webhooks."""

from copydesk_web.backoffice.system import indexing, plugins, sources, webhooks  # noqa: F401 (they add routes)
from copydesk_web.backoffice.system.blueprint import pages

BLUEPRINTS = (pages,)
