"""Listening, and choosing the WSGI server."""

import importlib
import importlib.util
import socket
from collections.abc import Callable
from typing import TYPE_CHECKING

from copydesk.config import Config
from copydesk.errors import CopydeskError

if TYPE_CHECKING:
    from copydesk.site import Site

WEB_SERVERS = ("gunicorn", "waitress")


def serve(config: Config, on_ready: Callable[["Site"], None]) -> None:
    chosen = importlib.import_module(f"copydesk_web.serving.with_{web_server(config)}")
    chosen.run(listen(config), config, on_ready)


def web_server(config: Config) -> str:
    """The configured one, or else the first that is installed."""
    if config.web_server and config.web_server not in WEB_SERVERS:
        raise CopydeskError(f"web_server must be gunicorn or waitress, not {config.web_server!r}.")
    wanted = [config.web_server] if config.web_server else WEB_SERVERS
    for name in wanted:
        if importlib.util.find_spec(name):
            return name
    raise CopydeskError(f"{wanted[-1]} is not installed. Run `pip install {wanted[-1]}`.")


def listen(config: Config) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in config.host else socket.AF_INET
        return socket.create_server((config.host, config.port), family=family, backlog=2048)
    except OSError as error:
        reason = str(error.strerror).partition(" (while attempting")[0]  # The rest repeats the address.
        raise CopydeskError(
            f"{config.host}:{config.port} cannot be served ({reason}). Choose another --port or --host."
        ) from error
