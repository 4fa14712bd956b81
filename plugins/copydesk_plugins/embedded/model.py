"""The chat model that a run sees."""

import contextlib
import os
from dataclasses import dataclass
from typing import Annotated

import orjson
from marshmallow.validate import Range

from copydesk import (
    ChatModel,
    ChatReply,
    ChatRequest,
    ModelCall,
    ModelError,
    ModelSetup,
    OpenAIReplyReader,
    openai_request,
)
from copydesk_plugins.embedded.engine import Engine, Load, shared_engine

DEFAULT_WINDOW = 4096
_MOST_THREADS = 8  # Beyond this, memory is the limit and threads only wait for each other.


@dataclass(frozen=True, kw_only=True)
class Settings:
    threads: Annotated[
        int | None, Range(1, 256), "Processor threads for the model. By default, one a core, up to 8."
    ] = None


class EmbeddedModel(ChatModel):
    concurrency = 1
    window: int
    _load: Load

    def __init__(self, setup: ModelSetup[Settings]) -> None:
        self._setup = setup
        self.window = setup.window or DEFAULT_WINDOW

    def prepare(self, call: ModelCall) -> None:
        from copydesk_plugins.embedded.weights import find_weights  # Only now is it worth its import time.

        weights = find_weights(self._setup.model_id, self._setup.cache / "models", call)
        self._load = Load(weights, self.window, self._setup.settings.threads or default_threads())
        engine = self._engine(call)
        self.calls_tools = engine.calls_tools
        if engine.window < self.window:
            call.warn(f"{weights.stem} has a window of {engine.window:,} tokens, not {self.window:,}.")
            self.window = engine.window

    def count_tokens(self, text: str) -> int:
        return len(self._engine(ModelCall()).ask("/tokenize", {"content": text})["tokens"])

    def chat(self, request: ChatRequest, call: ModelCall) -> ChatReply:
        body = openai_request(request) | {
            "stream": True,
            "stream_options": {"include_usage": True},
            # On a processor, thinking takes minutes, and most of a small window.
            "chat_template_kwargs": {"enable_thinking": False},
        }
        lines = self._engine(call).lines("/v1/chat/completions", body, call.cancellation)
        reader = OpenAIReplyReader(call)
        try:
            with contextlib.closing(lines):
                for line in lines:
                    # Lines that are blank, pings, [DONE] or cut off by a crash hold no JSON.
                    with contextlib.suppress(orjson.JSONDecodeError):
                        reader.feed(orjson.loads(line.removeprefix(b"data: ")))
            return reader.finish(done=False)
        except ModelError as error:
            raise self._explained(error) from error

    def _engine(self, call: ModelCall) -> Engine:
        return shared_engine(self._load, call.cancellation)

    def _explained(self, error: ModelError) -> ModelError:
        name = self._load.weights.stem
        if error.code == "too_long":
            return ModelError(
                f"The request does not fit the {self.window:,}-token window of {name}."
                " Send less text, or raise contextWindow in the profile.",
                code="too_long",
            )
        message = f"The embedded model {name} failed. {error.message}"
        return ModelError(message, code=error.code, retryable=error.code == "interrupted")


def default_threads() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, _MOST_THREADS)
