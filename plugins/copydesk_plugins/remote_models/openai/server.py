"""OpenAI's headers."""

from copydesk_plugins.remote_models.http.server import Server, present
from copydesk_plugins.remote_models.openai.settings import OpenAISettings


class OpenAIServer(Server):
    def __init__(self, settings: OpenAISettings, connection: str) -> None:
        super().__init__(settings, connection)
        self._billing = {
            "OpenAI-Organization": settings.organization_id,
            "OpenAI-Project": settings.project_id,
        }

    def headers_for(self, key: str) -> dict[str, str]:
        return super().headers_for(key) | present(self._billing)
