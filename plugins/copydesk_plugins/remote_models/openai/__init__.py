"""Models behind any server that speaks OpenAI's chat completions: Ollama, vLLM, a hosted service."""

from copydesk import ChatModel, EmbeddingModel, ModelSetup, Provider, hookimpl
from copydesk_plugins.remote_models.openai.settings import Settings


@hookimpl
def register_providers() -> list[Provider[Settings]]:
    return [
        Provider(
            id="openai",
            name="OpenAI-compatible server",
            settings=Settings,
            connect=_connect,
            list_models=lambda setup: _list_models(setup.settings, setup.connection),
            embed=_embed,
        )
    ]


def _connect(setup: ModelSetup[Settings]) -> ChatModel:
    from copydesk_plugins.remote_models.openai.model import RemoteModel  # Most commands never need urllib3.

    return RemoteModel(setup)


def _embed(setup: ModelSetup[Settings]) -> EmbeddingModel:
    from copydesk_plugins.remote_models.openai.embeddings import RemoteEmbeddings

    return RemoteEmbeddings(setup)


def _list_models(settings: Settings, connection: str) -> list[str]:
    from copydesk_plugins.remote_models.http.server import Server
    from copydesk_plugins.remote_models.openai.catalogue import list_models

    return list_models(Server(settings, connection))
