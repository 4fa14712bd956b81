"""The chat model that a run sees."""

import itertools
from typing import Any

import orjson

from copydesk import (
    ChatModel,
    ChatReply,
    ChatRequest,
    ModelCall,
    ModelSetup,
    OpenAIReplyReader,
    estimate_tokens,
    openai_request,
)
from copydesk_plugins.remote_models.http.bursts import in_bursts
from copydesk_plugins.remote_models.http.events import read_events
from copydesk_plugins.remote_models.http.faults import refusal
from copydesk_plugins.remote_models.http.server import Server, until_hang_up
from copydesk_plugins.remote_models.http.transport import Response
from copydesk_plugins.remote_models.openai.settings import Settings

_OLLAMA_WINDOWS = [2048 << doublings for doublings in range(8)]


class RemoteModel(ChatModel):
    sees_images = True  # A server cannot be asked. One whose model does not see says so in its refusal.

    def __init__(self, setup: ModelSetup[Settings], server: Server | None = None) -> None:
        self._setup, self._settings = setup, setup.settings
        self._server = server or Server(setup.settings, setup.connection)
        self._warned = False
        self.window = setup.window

    def chat(self, request: ChatRequest, call: ModelCall) -> ChatReply:
        with self._server.explaining(call.cancellation):
            reply = self._exchange(request, call)
        if reply.usage and not self._warned and _was_cut(request, reply.usage.input_tokens):
            self._warned = True
            call.warn(
                f"The server of the connection {self._setup.connection} read only"
                f" {reply.usage.input_tokens:,} tokens of a longer request, and seems to have lost the rest."
                " If it is Ollama, raise OLLAMA_CONTEXT_LENGTH, and the profile's contextWindow to match."
            )
        return reply

    def _exchange(self, request: ChatRequest, call: ModelCall) -> ChatReply:
        body = orjson.dumps(self._body(request))
        with self._server.request(
            "chat/completions", body, "text/event-stream", call.cancellation
        ) as response:
            return self._read(response, call)

    def _body(self, request: ChatRequest) -> dict[str, Any]:
        body = openai_request(request)
        body.update(model=self._setup.model_id, stream=True, stream_options={"include_usage": True})
        if "max_tokens" in body:
            is_openai = self._server.endpoint.hostname == "api.openai.com"
            usual = "max_completion_tokens" if is_openai else "max_tokens"
            body[self._settings.max_tokens_parameter or usual] = body.pop("max_tokens")
        if not self._settings.send_reasoning:
            for message in body["messages"]:
                message.pop("reasoning_content", None)
        return body

    def _read(self, response: Response, call: ModelCall) -> ChatReply:
        pieces = until_hang_up(response)
        # Servers mislabel streams and errors alike, so the first byte decides. Some pad before it.
        start = next((piece.lstrip() for piece in pieces if not piece.isspace()), b"")
        if response.status != 200 or start.startswith((b"{", b"[", b"<")):
            raise refusal(response, itertools.chain([start], pieces), self._setup.model_id)
        with in_bursts(itertools.chain([start], pieces), call) as (pieces, call):
            reader = OpenAIReplyReader(call)
            for event in read_events(pieces):
                if event is None:
                    response.await_end()
                    return reader.finish(done=True)
                reader.feed(event)
            return reader.finish(done=False)


def _was_cut(request: ChatRequest, tokens_read: int) -> bool:
    """Tell whether the server read less than was sent, which Ollama does without a word."""
    text = " ".join(message.text for message in request.messages)
    estimate = estimate_tokens(text)
    if not tokens_read or estimate < _OLLAMA_WINDOWS[0]:
        return False
    filled_a_window = any(0 <= window - tokens_read <= 2 for window in _OLLAMA_WINDOWS)
    # The estimate can be far too high, but no tokenizer makes fewer tokens than there are words.
    return tokens_read < (0.8 * estimate if filled_a_window else len(text.split()))
