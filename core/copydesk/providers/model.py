"""A model as a step uses it: briefed, guarded and metered, within its window, and with bounded retries."""

import dataclasses
import itertools
import json
import random
import time
from collections.abc import Mapping, Sequence
from typing import Any

from copydesk.cancellation import Cancellation, Cancelled
from copydesk.deadlines import deadline
from copydesk.errors import ModelError
from copydesk.guardrails.gate import Gate
from copydesk.guardrails.guard import Blocked, Guard
from copydesk.providers import constrained
from copydesk.providers.chat import (
    IMAGE_TOKENS,
    ChatReply,
    ChatRequest,
    Message,
    ModelCall,
    ToolSpec,
    Usage,
    Wishes,
    estimate_tokens,
)
from copydesk.providers.link import ModelLink
from copydesk.providers.meter import Meter, Receipt
from copydesk.providers.screening import Screening
from copydesk.providers.window import cut_text, fit_messages, spelled_out

MAX_RETRIES = 3
FIRST_DELAY_SECONDS = 0.5
RETRY_BUDGET_SECONDS = 120
TYPICAL_REPLY_TOKENS = 100


class Model:
    """The model of the agent's profile."""

    def __init__(
        self,
        link: ModelLink,
        call: ModelCall,
        meter: Meter,
        guard: Guard,
        preamble: str = "",
        wishes: Wishes | None = None,
    ) -> None:
        self.input_was_cut = False
        """Whether the model has seen less than it was sent, because of its window or a guardrail."""
        self._link = link
        self._call = call
        self._meter = meter
        self._guard = guard
        self._screening = Screening(guard)
        self._preamble = preamble
        self._wishes = wishes or Wishes()

    @property
    def window(self) -> int | None:
        """The tokens that messages and their reply may take together, if known."""
        whole = self._whole_window
        return max(whole - self.count_tokens(self._preamble), 1) if whole and self._preamble else whole

    @property
    def sees_images(self) -> bool:
        return self._link.model.sees_images

    def count_tokens(self, text: str) -> int:
        return self._link.prepared(self._call).count_tokens(text)

    def cut(self, text: str, tokens: int) -> str:
        """As much of the text's beginning as fits in so many tokens."""
        return cut_text(text, tokens, self.count_tokens)

    def chat(
        self,
        messages: Sequence[Message],
        *,
        tools: Sequence[ToolSpec] = (),
        schema: Mapping[str, Any] | None = None,
        max_tokens: int | None = None,
        temperature: float | None = None,
    ) -> Message:
        """Return a whole reply, or raise `ModelError`. What the profile sets comes before these arguments."""
        settings, wishes = self._link.settings, self._wishes
        temperatures = (wishes.temperature, settings.temperature, temperature)
        request = ChatRequest(
            messages=[self._as_seen(message) for message in messages],
            tools=tools,
            schema=schema,
            max_tokens=min(
                filter(None, (settings.max_tokens or max_tokens, wishes.max_tokens)), default=None
            ),
            temperature=next((each for each in temperatures if each is not None), None),
            top_p=wishes.top_p,
            stop=wishes.stop,
            seed=wishes.seed,
            must_call=wishes.must_call and bool(tools),
            thinking_is_extra=bool(max_tokens) and not (settings.max_tokens or wishes.max_tokens),
        )
        expected = _estimated(request, "") + Usage(estimate_tokens(self._preamble), TYPICAL_REPLY_TOKENS)
        with self._meter.allowance(self._link, expected):
            return self._retrying(self._within_window(self._admitted(request)))

    @property
    def _whole_window(self) -> int | None:
        return self._link.prepared(self._call).window or self._link.settings.context_window

    def _as_seen(self, message: Message) -> Message:
        if not message.images or self.sees_images:
            return message
        self._meter.note(f"The model of the profile {self._link.profile.alias!r} cannot see images.")
        text = f"{message.text}\n\n[An image came with this message, but you cannot see it.]"
        return dataclasses.replace(message, text=text, images=())

    def _admitted(self, request: ChatRequest) -> ChatRequest:
        try:
            messages = self._screening.admit(request.messages)
        except Blocked:
            with self._meter.model_call(self._link, None):  # The log shows the call that was not made.
                raise
        self.input_was_cut |= self._screening.has_redacted
        if self._preamble:  # An admin wrote it, and may well name in it what a rule forbids.
            messages = constrained.with_system_text(messages, self._preamble, first=True)
        return dataclasses.replace(request, messages=messages)

    def _within_window(self, request: ChatRequest) -> ChatRequest:
        if not (window := self._whole_window):
            return request
        reply = min(request.max_tokens or window // 4, window // 2)
        offered = (
            self.count_tokens(json.dumps([vars(tool) for tool in request.tools])) if request.tools else 0
        )
        messages = fit_messages(request.messages, window - reply - offered, self.count_tokens)
        if messages is None:
            raise ModelError(
                f"The prompt and tools do not fit the model's window of {window:,} tokens. Shorten the"
                f" prompt, or raise contextWindow in the profile {self._link.profile.alias!r}.",
                code="too_long",
            )
        if messages != list(request.messages):
            self.input_was_cut = True
            self._meter.note(f"The model saw only part of what it read: its window is {window:,} tokens.")
        return dataclasses.replace(request, messages=messages)

    def _retrying(self, request: ChatRequest) -> Message:
        give_up_at, retries = time.monotonic() + RETRY_BUDGET_SECONDS, 0
        while True:
            try:
                return self._attempt(request)
            except ModelError as error:
                # The jitter keeps a sweep's items from all coming back at the same moment.
                delay = (error.retry_after or 0) + FIRST_DELAY_SECONDS * 2**retries * random.uniform(0.5, 1)
                if not error.retryable or retries == MAX_RETRIES or time.monotonic() + delay > give_up_at:
                    raise
                self._meter.emit("retry", code=error.code, message=error.message, seconds=round(delay, 1))
            self._call.cancellation.sleep(delay)
            retries += 1

    def _attempt(self, request: ChatRequest) -> Message:
        told = self._link.settings.tool_calling
        is_native = not request.tools or (self._link.model.calls_tools if told is None else told)
        sent = request if is_native else constrained.rewrite(request, self._whole_window)
        gate = Gate(self._guard, self._call.on_text, streams=request.schema is None)
        call = dataclasses.replace(self._call, on_text=gate.feed if is_native else lambda text: None)
        with self._meter.model_call(self._link, _news(request.messages)) as receipt:
            message = self._whole(self._timed(sent, call, receipt))
            if not is_native:
                message = self._read_constrained(message, request)
                if message.text:
                    gate.feed(message.text)
            message = self._screening.release(message, request.schema)
            receipt.response = spelled_out(message)
        gate.finish(message.text)
        return message

    def _read_constrained(self, reply: Message, request: ChatRequest) -> Message:
        try:
            return constrained.read_reply(reply, request)
        except ModelError as error:
            if self._guard.withholding:  # The message quotes the reply, which has not been screened.
                raise ModelError(
                    "The model's reply is not a tool call. Try again.", code=error.code
                ) from None
            raise

    def _whole(self, reply: ChatReply) -> Message:
        if reply.finish_reason == "length":
            raise ModelError(
                "The model's reply was cut off, so none of it was used. Ask for less, or raise maxTokens or"
                f" contextWindow in the profile {self._link.profile.alias!r}.",
                code="truncated",
            )
        if reply.finish_reason == "filtered":
            raise ModelError(
                "The provider's content filter stopped the reply. Reword the request.", code="filtered"
            )
        return reply.message

    def _timed(self, request: ChatRequest, call: ModelCall, receipt: Receipt) -> ChatReply:
        limit, own = self._link.settings.timeout_seconds, Cancellation()
        pieces: list[str] = []

        def on_text(text: str) -> None:
            pieces.append(text)
            call.on_text(text)

        try:
            with deadline(limit, own), call.cancellation.interrupting(own.request):
                reply = self._link.model.chat(
                    request, dataclasses.replace(call, cancellation=own, on_text=on_text)
                )
        except (Cancelled, ModelError) as error:
            # A provider bills a request that it has begun to work on, whether or not anyone waits.
            if pieces or isinstance(error, Cancelled) or error.code in ("timeout", "interrupted"):
                receipt.usage = _estimated(request, "".join(pieces))
            if isinstance(error, ModelError) and pieces and self._wishes.keeps_words:
                error.retryable = False
            if isinstance(error, ModelError) or call.cancellation.requested:
                raise
            raise ModelError(
                f"The model did not finish within {limit:g} s. Check its server, or raise timeoutSeconds"
                f" in the profile {self._link.profile.alias!r}.",
                code="timeout",
            ) from None
        receipt.usage = reply.usage or _estimated(request, spelled_out(reply.message))
        return reply


def _news(messages: Sequence[Message]) -> str:
    """What has been said since the model last spoke."""
    latest = list(itertools.takewhile(lambda message: message.role != "assistant", reversed(messages)))
    return "\n\n".join(f"[{message.role}] {message.text}" for message in reversed(latest))


def _estimated(request: ChatRequest, reply: str) -> Usage:
    asked = [*map(spelled_out, request.messages), *(json.dumps(tool.parameters) for tool in request.tools)]
    pictures = sum(len(message.images) for message in request.messages) * IMAGE_TOKENS
    return Usage(pictures + sum(map(estimate_tokens, asked)), estimate_tokens(reply))
