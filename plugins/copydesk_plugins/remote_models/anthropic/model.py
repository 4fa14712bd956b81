"""The chat model that a run sees."""

import dataclasses
from urllib.parse import quote

from copydesk import ChatRequest, ModelCall, ModelSetup
from copydesk_plugins.remote_models.anthropic.replies import MessageReader
from copydesk_plugins.remote_models.anthropic.requests import messages_request
from copydesk_plugins.remote_models.anthropic.schemas import can_enforce
from copydesk_plugins.remote_models.anthropic.server import AnthropicServer
from copydesk_plugins.remote_models.anthropic.settings import Settings
from copydesk_plugins.remote_models.http.catalogue import count, model_facts
from copydesk_plugins.remote_models.http.quirks import (
    Quirk,
    no_effort,
    no_sampling,
    told_the_schema,
    told_to_call,
    without_extras,
)
from copydesk_plugins.remote_models.http.server import Json, present
from copydesk_plugins.remote_models.http.streaming import StreamingModel

_SAFE_MAX_TOKENS = 8192


def _without_effort(body: Json) -> Json:
    config = present(body.get("output_config", {}) | {"effort": None})
    return present(body | {"thinking": None, "output_config": config or None})


class Claude(StreamingModel):
    thinks = True
    quirks = (
        no_sampling(r"(temperature|top_p)\W* (is deprecated|is not supported|may only be set)"),
        Quirk(r"tool_choice.*not (supported|compatible)|tool_choice forces", told_to_call),
        # A block is signed for one model and one exact history, which trimming or redacting changes.
        Quirk(r"thinking`? block|thinking\.signature", without_extras, lasts=False),
        no_effort(r"\beffort\b|thinking\.type|adaptive thinking", _without_effort),
        Quirk(
            r"output.(config(?!.effort)|format)|grammar|schemas? (is|contains?) too",
            told_the_schema,
            lasts=False,
        ),
    )

    def __init__(self, setup: ModelSetup[Settings]) -> None:
        super().__init__(setup, AnthropicServer(setup.settings, setup.connection), "v1/messages")
        self._facts: Json = {}

    def prepare(self, call: ModelCall) -> None:
        path = f"v1/models/{quote(self._setup.model_id, safe='')}"
        self._facts = model_facts(self._server, self._setup.settings, path, call.cancellation)
        self.window = self._setup.window or count(self._facts.get("max_input_tokens")) or None

    def _fitted(self, request: ChatRequest) -> ChatRequest:
        if request.schema is not None and not can_enforce(request.schema):
            request = told_the_schema(request)
        limits = (request.max_tokens, count(self._facts.get("max_tokens")))
        return dataclasses.replace(
            request,
            max_tokens=min(filter(None, limits), default=_SAFE_MAX_TOKENS),
            temperature=request.temperature and min(request.temperature, 1),
            top_p=request.top_p if request.temperature is None else None,  # Both at once are refused.
            stop=[stop for stop in request.stop if stop.strip()],
        )

    def _body(self, request: ChatRequest) -> Json:
        body = {"model": self._setup.model_id, "stream": True, **messages_request(request)}
        # Writing to the cache costs extra, which only a request that will be continued earns back.
        if request.tools and self._setup.settings.cache_prompts:
            body["cache_control"] = {"type": "ephemeral"}
        if self._setup.reasoning_effort == "none":
            body["thinking"] = {"type": "disabled"}
        elif effort := self._setup.reasoning_effort:
            body["output_config"] = body.get("output_config", {}) | {"effort": effort}
            match self._facts:  # Some models do not think unless they are asked to.
                case {"capabilities": {"thinking": {"types": {"adaptive": {"supported": True}}}}}:
                    body["thinking"] = {"type": "adaptive"}
        return body

    def _reader(self, call: ModelCall) -> MessageReader:
        return MessageReader(call)
