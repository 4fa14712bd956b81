"""What an operator's tools ask of a process, and what it notes of each request."""

from flask import Flask

from copydesk.site import Site
from copydesk_web.monitoring import requests, routes

PATHS = ("/health", "/metrics")


def register(app: Flask, site: Site) -> None:
    """Before the guards, so that a request which they refuse is noted too."""
    app.config["IS_DEVELOPMENT"] = site.config.dev
    requests.watch(app, site.config)
    routes.add(app, site)
