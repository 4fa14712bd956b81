"""Whether this process sends traces. OpenTelemetry is loaded at the first span, and so after any fork."""

import contextlib
import importlib.util
import re
import threading
from collections.abc import Iterator
from typing import TYPE_CHECKING

from copydesk.config import Config
from copydesk.errors import InvalidInput, Unavailable

if TYPE_CHECKING:
    from copydesk.monitoring.spans import Tracer

_lock = threading.Lock()
_config: Config | None = None
_tracer: "Tracer | None" = None


def tracer() -> "Tracer | None":
    global _tracer
    if _config and not _tracer:
        from copydesk.monitoring.spans import Tracer

        with _lock:
            if _config and not _tracer:
                _tracer = Tracer(_config)
    return _tracer


@contextlib.contextmanager
def sending(config: Config) -> Iterator[None]:
    """What is still waiting is sent as the block ends."""
    global _config, _tracer
    if config.otlp_endpoint not in ("", "off"):
        _check(config)
        _config = config
    try:
        yield
    finally:
        with _lock:
            used, _config, _tracer = _tracer, None, None
        if used:
            used.close()


def _check(config: Config) -> None:
    if not re.fullmatch(r"https?://[^\s/?#]+[^\s?#]*", config.otlp_endpoint):
        raise InvalidInput("otlp_endpoint must be an address such as http://127.0.0.1:4318.")
    if not all(re.fullmatch(r"[\w-]+=[ -~]+", each, re.ASCII) for each in config.otlp_headers):
        raise InvalidInput("Write each of otlp_headers as NAME=VALUE, in ASCII.")
    if not all(map(_is_installed, ("opentelemetry.sdk.trace", "opentelemetry.exporter.otlp.proto.http"))):
        raise Unavailable("Traces need the extra `otel`. Install it, or leave otlp_endpoint empty.")


def _is_installed(module: str) -> bool:
    try:
        return importlib.util.find_spec(module) is not None
    except ImportError:
        return False
