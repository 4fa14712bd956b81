"""LM Studio: OpenAI's chat completions, and what its own API knows of each model."""

from copydesk import ChatModel, ConnectionSetup, EmbeddingModel, ModelSetup, Provider, hookimpl
from copydesk_plugins.remote_models.lm_studio.settings import Settings


@hookimpl
def register_providers() -> list[Provider[Settings]]:
    return [
        Provider(
            id="lm-studio",
            name="LM Studio",
            settings=Settings,
            connect=_connect,
            list_models=_list_models,
            embed=_embed,
        )
    ]


def _connect(setup: ModelSetup[Settings]) -> ChatModel:
    # Most commands never need urllib3.
    from copydesk_plugins.remote_models.lm_studio.model import StudioModel

    return StudioModel(setup)


def _embed(setup: ModelSetup[Settings]) -> EmbeddingModel:
    from copydesk_plugins.remote_models.http.server import Server
    from copydesk_plugins.remote_models.openai.embeddings import RemoteEmbeddings

    return RemoteEmbeddings(setup, Server(setup.settings.under("/v1"), setup.connection))


def _list_models(setup: ConnectionSetup[Settings]) -> list[str]:
    from copydesk_plugins.remote_models.lm_studio.catalogue import list_models

    return list_models(setup)
