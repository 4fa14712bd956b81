"""What a connection to Anthropic says."""

from dataclasses import dataclass
from typing import Annotated

from copydesk import Secret
from copydesk_plugins.remote_models.http.settings import PLAIN_ID, ServerSettings


@dataclass(frozen=True, kw_only=True)
class Settings(ServerSettings):
    endpoint: Annotated[str, "The base URL. Change it only for a gateway."] = "https://api.anthropic.com"
    api_key: Annotated[str | None, Secret, "From the Claude Console."] = None
    workspace_id: Annotated[str | None, PLAIN_ID, "Only for a key that can act on several workspaces."] = None
    cache_prompts: Annotated[
        bool, "Whether Anthropic caches what an agent with tools sends at each step."
    ] = False
