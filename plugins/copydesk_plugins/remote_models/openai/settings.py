"""What a connection says about its OpenAI-compatible server."""

from dataclasses import dataclass
from typing import Annotated, Literal

from copydesk import Secret
from copydesk_plugins.remote_models.http.settings import PLAIN_ID, ServerSettings


@dataclass(frozen=True, kw_only=True)
class Settings(ServerSettings):
    endpoint: Annotated[str, "The base URL, which usually ends in /v1."] = "https://api.openai.com/v1"
    api_key: Annotated[str | None, Secret, "Sent as a bearer token. Local servers need none."] = None
    max_tokens_parameter: Annotated[
        Literal["max_tokens", "max_completion_tokens"] | None,
        "The server's name for the limit on a reply. By default max_tokens, except for OpenAI itself.",
    ] = None
    send_reasoning: Annotated[bool, "Whether a model's reasoning is sent back with its tool calls."] = True


@dataclass(frozen=True, kw_only=True)
class OpenAISettings(Settings):
    organization_id: Annotated[str | None, PLAIN_ID, "Only for an OpenAI key that has several."] = None
    project_id: Annotated[str | None, PLAIN_ID, "Only for an OpenAI key that has several."] = None
