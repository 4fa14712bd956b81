"""Planning, applying and rolling back deployments."""

from copydesk_web.backoffice.deployments import files, overview, plans  # noqa: F401 (they add the routes)
from copydesk_web.backoffice.deployments.blueprint import pages

BLUEPRINTS = (pages,)
