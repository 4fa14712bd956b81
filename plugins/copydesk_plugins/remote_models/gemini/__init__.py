"""Google's models, through the Gemini API."""

from copydesk import ChatModel, ConnectionSetup, EmbeddingModel, ModelSetup, Provider, hookimpl
from copydesk_plugins.remote_models.gemini.settings import Settings

_NAMES = {"gemini": "Google Gemini", "google": "Google Gemini, for deploying to Umbraco.AI"}


@hookimpl
def register_providers() -> list[Provider[Settings]]:
    return [
        Provider(
            id=key, name=name, settings=Settings, connect=_connect, list_models=_list_models, embed=_embed
        )
        for key, name in _NAMES.items()
    ]


def _connect(setup: ModelSetup[Settings]) -> ChatModel:
    from copydesk_plugins.remote_models.gemini.model import Gemini  # Most commands never need urllib3.

    return Gemini(setup)


def _embed(setup: ModelSetup[Settings]) -> EmbeddingModel:
    from copydesk_plugins.remote_models.gemini.embeddings import GeminiEmbeddings

    return GeminiEmbeddings(setup)


def _list_models(setup: ConnectionSetup[Settings]) -> list[str]:
    from copydesk_plugins.remote_models.gemini.server import GeminiServer

    return GeminiServer(setup.settings, setup.connection).list_models()
