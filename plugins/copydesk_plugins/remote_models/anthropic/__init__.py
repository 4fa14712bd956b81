"""Claude, through Anthropic's Messages API."""

from copydesk import ChatModel, ConnectionSetup, ModelSetup, Provider, hookimpl
from copydesk_plugins.remote_models.anthropic.settings import Settings


@hookimpl
def register_providers() -> list[Provider[Settings]]:
    return [
        Provider(
            id="anthropic", name="Anthropic", settings=Settings, connect=_connect, list_models=_list_models
        )
    ]


def _connect(setup: ModelSetup[Settings]) -> ChatModel:
    from copydesk_plugins.remote_models.anthropic.model import Claude  # Most commands never need urllib3.

    return Claude(setup)


def _list_models(setup: ConnectionSetup[Settings]) -> list[str]:
    from copydesk_plugins.remote_models.anthropic.server import AnthropicServer

    return AnthropicServer(setup.settings, setup.connection).list_models()
