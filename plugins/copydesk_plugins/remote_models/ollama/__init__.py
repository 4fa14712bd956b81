"""Ollama, through its own API: unlike its imitation of OpenAI's, that one can set the window."""

from copydesk import ChatModel, ConnectionSetup, EmbeddingModel, ModelCall, ModelSetup, Provider, hookimpl
from copydesk_plugins.remote_models.ollama.settings import Settings


@hookimpl
def register_providers() -> list[Provider[Settings]]:
    return [
        Provider(
            id="ollama",
            name="Ollama",
            settings=Settings,
            connect=_connect,
            list_models=_list_models,
            embed=_embed,
            pull_model=_pull_model,
        )
    ]


def _connect(setup: ModelSetup[Settings]) -> ChatModel:
    from copydesk_plugins.remote_models.ollama.model import OllamaModel  # Most commands never need urllib3.

    return OllamaModel(setup)


def _embed(setup: ModelSetup[Settings]) -> EmbeddingModel:
    from copydesk_plugins.remote_models.ollama.embeddings import OllamaEmbeddings

    return OllamaEmbeddings(setup)


def _list_models(setup: ConnectionSetup[Settings]) -> list[str]:
    from copydesk_plugins.remote_models.ollama.catalogue import list_models

    return list_models(setup)


def _pull_model(setup: ModelSetup[Settings], call: ModelCall) -> None:
    from copydesk_plugins.remote_models.ollama.pulling import pull_model

    pull_model(setup, call)
