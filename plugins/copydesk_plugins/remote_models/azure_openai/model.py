"""The chat model that a run sees."""

from copydesk import ModelSetup
from copydesk_plugins.remote_models.azure_openai.server import AzureServer
from copydesk_plugins.remote_models.azure_openai.settings import Settings
from copydesk_plugins.remote_models.openai.model import HostedModel


class Deployment(HostedModel):
    def __init__(self, setup: ModelSetup[Settings]) -> None:
        super().__init__(setup, AzureServer(setup.settings, setup.connection, setup.model_id))
