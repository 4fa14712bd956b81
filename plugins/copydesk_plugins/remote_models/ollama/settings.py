"""What a connection says about its Ollama."""

from dataclasses import dataclass
from typing import Annotated, Literal

from marshmallow.validate import Range

from copydesk import Secret
from copydesk_plugins.remote_models.http.settings import ServerSettings


@dataclass(frozen=True, kw_only=True)
class Settings(ServerSettings):
    endpoint: Annotated[str, "Where Ollama listens."] = "http://localhost:11434"
    api_key: Annotated[str | None, Secret, "Sent as a bearer token. A local Ollama needs none."] = None
    silence_timeout: Annotated[
        float,
        Range(0, 3600, min_inclusive=False),
        "How many seconds Ollama may send nothing, as it does while it loads a model.",
    ] = 300
    thinking: Annotated[
        Literal["off", "on", "low", "medium", "high"] | None,
        "For models that can think. None leaves it to the model, and only some know the levels.",
    ] = None
    keep_alive: Annotated[
        int | None,
        Range(-1, 31_536_000),
        "How many seconds a model stays loaded after a call. -1 is for ever.",
    ] = None
    insecure_pulls: Annotated[bool, "Whether models are pulled over plain HTTP, from your own registry."] = (
        False
    )
