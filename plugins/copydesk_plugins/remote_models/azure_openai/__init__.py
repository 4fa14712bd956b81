"""Deployments of Azure OpenAI and Microsoft Foundry. They speak OpenAI's format, at other addresses."""

from typing import Any

from copydesk import ChatModel, ConnectionSetup, EmbeddingModel, ModelSetup, Provider, hookimpl
from copydesk_plugins.remote_models.azure_openai.settings import FoundrySettings, Settings


@hookimpl
def register_providers() -> list[Provider[Any]]:
    kinds = (
        ("azure-openai", "Azure OpenAI", Settings),
        ("microsoft-foundry", "Microsoft Foundry", FoundrySettings),
    )
    return [
        Provider(id=key, name=name, settings=shape, connect=_connect, list_models=_list_models, embed=_embed)
        for key, name, shape in kinds
    ]


def _connect(setup: ModelSetup[Settings]) -> ChatModel:
    # Most commands never need urllib3.
    from copydesk_plugins.remote_models.azure_openai.model import Deployment

    return Deployment(setup)


def _embed(setup: ModelSetup[Settings]) -> EmbeddingModel:
    from copydesk_plugins.remote_models.azure_openai.server import AzureServer
    from copydesk_plugins.remote_models.openai.embeddings import RemoteEmbeddings

    return RemoteEmbeddings(setup, AzureServer(setup.settings, setup.connection, setup.model_id))


def _list_models(setup: ConnectionSetup[Settings]) -> list[str]:
    from copydesk_plugins.remote_models.azure_openai.server import AzureServer

    return AzureServer(setup.settings, setup.connection).list_models()
