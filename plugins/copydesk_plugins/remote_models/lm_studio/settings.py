"""What a connection says about its LM Studio."""

from dataclasses import dataclass
from typing import Annotated
from urllib.parse import urlsplit

from marshmallow.validate import Range

from copydesk import Secret
from copydesk_plugins.remote_models.http.settings import ServerSettings
from copydesk_plugins.remote_models.openai.settings import Settings as OpenAISettings


@dataclass(frozen=True, kw_only=True)
class Settings(ServerSettings):
    endpoint: Annotated[str, "Where LM Studio's server listens."] = "http://localhost:1234"
    api_key: Annotated[str | None, Secret, "An API token, if LM Studio is set to require one."] = None
    silence_timeout: Annotated[
        float,
        Range(0, 3600, min_inclusive=False),
        "How many seconds LM Studio may send nothing, as it does while it loads a model.",
    ] = 300

    def under(self, path: str) -> OpenAISettings:
        """The settings for one of its APIs, whether or not the endpoint was given with /v1."""
        url = urlsplit(self.endpoint)
        endpoint = url._replace(path=url.path.rstrip("/").removesuffix("/v1") + path).geturl()
        return OpenAISettings(endpoint=endpoint, api_key=self.api_key, silence_timeout=self.silence_timeout)
