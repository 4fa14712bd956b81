"""The OpenAI-compatible API."""

from flask import Flask

from copydesk_web.chat_api import absent, audio, completions, control, embeddings, files, models
from copydesk_web.chat_api.responses import creating

BASE = "/v1"


def is_meant(path: str) -> bool:
    """Also by a client whose base URL lacks its end."""
    return f"{path}/".startswith(f"{BASE}/") or path in ("/chat/completions", "/responses")


def register(app: Flask) -> None:
    for module in (completions, creating, embeddings, files, models, control, audio, absent):
        app.register_blueprint(module.routes, url_prefix=BASE)
