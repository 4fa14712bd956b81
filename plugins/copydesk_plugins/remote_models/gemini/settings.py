"""What a connection to the Gemini API says."""

from dataclasses import dataclass
from typing import Annotated

from copydesk import Secret
from copydesk_plugins.remote_models.http.settings import ServerSettings

DEFAULT_ENDPOINT = "https://generativelanguage.googleapis.com"


@dataclass(frozen=True, kw_only=True)
class Settings(ServerSettings):
    endpoint: Annotated[str, "The base URL. Change it only for a gateway."] = DEFAULT_ENDPOINT
    api_key: Annotated[str | None, Secret, "From Google AI Studio."] = None
