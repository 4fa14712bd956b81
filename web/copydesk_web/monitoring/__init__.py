"""What an operator's tools ask of a server."""

from flask import Flask

from copydesk.site import Site
from copydesk_web.monitoring import routes

PATHS = ("/health", "/metrics")


def register(app: Flask, site: Site) -> None:
    routes.add(app, site)
