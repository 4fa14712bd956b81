"""Models behind any server that speaks OpenAI's chat completions: OpenAI, vLLM, a hosted service."""

from typing import Any

from copydesk import ChatModel, ConnectionSetup, EmbeddingModel, ModelSetup, Provider, hookimpl
from copydesk_plugins.remote_models.openai.settings import OpenAISettings


@hookimpl
def register_providers() -> list[Provider[OpenAISettings]]:
    return [
        Provider(
            id="openai",
            name="OpenAI-compatible server",
            settings=OpenAISettings,
            connect=_connect,
            list_models=_list_models,
            embed=_embed,
        )
    ]


def _connect(setup: ModelSetup[Any]) -> ChatModel:
    # Most commands never need urllib3.
    from copydesk_plugins.remote_models.openai.model import HostedModel, RemoteModel
    from copydesk_plugins.remote_models.openai.server import OpenAIServer

    server = OpenAIServer(setup.settings, setup.connection)
    if f".{server.endpoint.hostname}".endswith(".api.openai.com"):  # Some regions have their own host.
        return HostedModel(setup, server, setup.settings.max_tokens_parameter)
    return RemoteModel(setup, server)


def _embed(setup: ModelSetup[OpenAISettings]) -> EmbeddingModel:
    from copydesk_plugins.remote_models.openai.embeddings import RemoteEmbeddings
    from copydesk_plugins.remote_models.openai.server import OpenAIServer

    return RemoteEmbeddings(setup, OpenAIServer(setup.settings, setup.connection))


def _list_models(setup: ConnectionSetup[OpenAISettings]) -> list[str]:
    from copydesk_plugins.remote_models.openai.catalogue import list_models
    from copydesk_plugins.remote_models.openai.server import OpenAIServer

    return list_models(OpenAIServer(setup.settings, setup.connection))
