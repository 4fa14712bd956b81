"""The OpenAI-compatible API."""

from flask import Flask

from copydesk_web.chat_api import absent, completions, control, embeddings, files, models

BASE = "/v1"


def register(app: Flask) -> None:
    for module in (completions, embeddings, files, models, control, absent):
        app.register_blueprint(module.routes, url_prefix=BASE)
