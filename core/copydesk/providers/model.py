"""A model as a step uses it: briefed, guarded and metered, within its window, and with bounded retries."""

import contextlib
import dataclasses
import functools
import json
import random
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from typing import Any
from uuid import UUID

from copydesk.errors import ModelError
from copydesk.guardrails.guard import Blocked, Guard
from copydesk.providers.attempt import Attempts, Listener, PastCall, estimated
from copydesk.providers.chat import (
    ChatReply,
    ChatRequest,
    Message,
    ModelCall,
    ToolSpec,
    Usage,
    Wishes,
    estimate_tokens,
)
from copydesk.providers.constrained import with_system_text, without_tools
from copydesk.providers.correcting import Unreadable, correction, fault_in
from copydesk.providers.fallbacks import Route
from copydesk.providers.link import ModelLink
from copydesk.providers.meter import Meter
from copydesk.providers.screening import Screening
from copydesk.providers.throttle import Ticket
from copydesk.providers.window import cut_text, fit_messages, halved, loss

MAX_RETRIES = 3
MAX_HALVINGS = 6
FIRST_DELAY_SECONDS = 0.5
RETRY_BUDGET_SECONDS = 120
TYPICAL_REPLY_TOKENS = 100
PATIENCE_SECONDS = 30.0
"""How long a call that a person waits for may queue for its connection."""
SECONDS_BEFORE_FALLBACK = 2.0
"""The same, and the time for a retry, while a fallback is left."""


class Model:
    """The model of the run's profile, or of its fallbacks while that is out of order."""

    def __init__(
        self,
        link: ModelLink,
        call: ModelCall,
        meter: Meter,
        guard: Guard,
        preamble: str = "",
        wishes: Wishes | None = None,
        *,
        is_attended: bool = False,
        run_id: UUID | None = None,
    ) -> None:
        self.input_was_cut = False
        """Whether the model has seen less than it was sent, because of its window or a guardrail."""
        self._link = link
        self._call = call
        self._meter = meter
        self._preamble = preamble
        self._is_attended = is_attended
        self._run_id = run_id
        self._wishes = wishes or Wishes()
        self._screening = Screening(guard)
        self._attempts = Attempts(call, meter, guard, self._screening)
        self._route = Route(link, call, meter)

    @property
    def window(self) -> int | None:
        """The tokens that messages and their reply may take together, if known."""
        whole = self._route.likeliest().window
        return max(whole - self.count_tokens(self._preamble), 1) if whole and self._preamble else whole

    @property
    def sees_images(self) -> bool:
        return self._route.likeliest().model.sees_images

    @property
    def calls(self) -> Sequence[PastCall]:
        """The requests that it has made so far, retries and failures too."""
        return self._attempts.past

    def count_tokens(self, text: str) -> int:
        return self._route.likeliest().model.count_tokens(text)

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
        enough: Mapping[str, Any] | None = None,
    ) -> Message:
        """Return a whole reply, or raise `ModelError`. What the profile sets comes before these arguments.

        If `parse_output` finds nothing in the reply that fits `schema`, the model is told why and asked once
        more. If that does not help, the first reply is returned. `enough` is a looser schema, for a caller
        that can use a reply which only fits that.
        """
        asked = ChatRequest(
            messages=messages, tools=tools, schema=schema, max_tokens=max_tokens, temperature=temperature
        )
        try:
            reply = self._answer(asked)
        except Unreadable as fault:
            with contextlib.suppress(ModelError):
                return self._corrected(asked, fault.reply, fault)
            raise
        if flaw := fault_in(reply, enough or schema):
            with contextlib.suppress(ModelError):
                # Without tools, so that none can run twice.
                second = self._corrected(dataclasses.replace(asked, tools=()), reply.text, flaw)
                if not second.tool_calls and not fault_in(second, enough or schema):
                    return second
        return reply

    def stream(
        self,
        messages: Sequence[Message],
        on_text: Callable[[str], bool | None],
        *,
        on_start: Callable[[], object] = lambda: None,
        schema: Mapping[str, Any] | None = None,
        max_tokens: int | None = None,
        temperature: float | None = None,
    ) -> ChatReply:
        """Pass a long reply to `on_text` as it comes, instead of logging it. Returning True ends it there.

        Unlike `chat`, it returns a reply that was cut off, with the `finish_reason` "length", and corrects
        none. `on_start` is called before each try: what was passed on until then is void.
        """
        asked = ChatRequest(messages=messages, schema=schema, max_tokens=max_tokens, temperature=temperature)
        listener = self._attempts.listener = Listener(on_start, on_text)
        try:
            message = self._answer(asked)
        finally:
            self._attempts.listener = None
        return ChatReply(message=message, finish_reason=listener.finish_reason, usage=self.calls[-1].usage)

    def _corrected(self, asked: ChatRequest, reply: str, fault: ModelError) -> Message:
        self._meter.emit("retry", code=fault.code, message=fault.message, seconds=0)
        return self._answer(asked, correction(reply, fault, asked.schema, self._route.likeliest().window))

    def _answer(self, asked: ChatRequest, sequel: Sequence[Message] = ()) -> Message:
        def attempt(link: ModelLink, is_last: bool) -> Message:
            request = self._as_wished(link, asked)
            expected = estimated(request, "") + Usage(estimate_tokens(self._preamble), TYPICAL_REPLY_TOKENS)
            with self._meter.allowance(link, expected):
                request = self._admitted(link, request)
                link.prepared(self._call)
                send = functools.partial(self._retrying, link, expected=expected, is_last=is_last)
                return self._within_window(link, self._as_seen(link, request), sequel, send)

        try:
            return self._route.follow(attempt, self._is_too_late)
        except ModelError as error:
            if error.retry_after:  # For the run's client, which may try again itself.
                self._meter.emit("busy", seconds=error.retry_after)
            raise

    def _is_too_late(self) -> bool:
        return self._wishes.keeps_words and self._attempts.has_spoken

    def _as_wished(self, link: ModelLink, asked: ChatRequest) -> ChatRequest:
        settings, wishes = link.settings, self._wishes
        temperatures = (wishes.temperature, settings.temperature, asked.temperature)
        return dataclasses.replace(
            asked,
            max_tokens=min(
                filter(None, (settings.max_tokens or asked.max_tokens, wishes.max_tokens)), default=None
            ),
            temperature=next((each for each in temperatures if each is not None), None),
            top_p=wishes.top_p,
            stop=wishes.stop,
            seed=wishes.seed,
            must_call=wishes.must_call and bool(asked.tools),
            thinking_is_extra=bool(asked.max_tokens) and not (settings.max_tokens or wishes.max_tokens),
        )

    def _admitted(self, link: ModelLink, request: ChatRequest) -> ChatRequest:
        try:
            messages = self._screening.admit(request.messages)
        except Blocked:
            with self._meter.model_call(link, None):  # The log shows the call that was not made.
                raise
        self.input_was_cut |= self._screening.has_redacted
        if self._preamble:  # An admin wrote it, and may well name in it what a rule forbids.
            messages = with_system_text(messages, self._preamble, first=True)
        return dataclasses.replace(request, messages=list(messages))

    def _as_seen(self, link: ModelLink, request: ChatRequest) -> ChatRequest:
        if not any(message.images for message in request.messages) or link.model.sees_images:
            return request
        self._meter.note(link.why_no_images)
        told = "\n\n[An image came with this message, but you cannot see it.]"
        messages = [
            dataclasses.replace(each, text=each.text + told, images=()) if each.images else each
            for each in request.messages
        ]
        return dataclasses.replace(request, messages=messages)

    def _within_window(
        self,
        link: ModelLink,
        request: ChatRequest,
        sequel: Sequence[Message],
        send: Callable[[ChatRequest], Message],
    ) -> Message:
        """Send what fits, and less if the server says so: a window may be unknown, and sizes are guesses."""
        kept, halvings = _fitting(link, request, sequel), 0
        if kept != request.messages:
            self._note_loss(link, request.messages, kept, f"its window is {link.window:,} tokens")
        sent = kept
        while True:
            try:
                reply = send(_followed(request, sent, sequel))
                break
            except ModelError as error:
                may_halve = error.code == "too_long" and halvings < MAX_HALVINGS and not self._is_too_late()
                if not (may_halve and (fewer := halved(sent, link.model.count_tokens))):
                    raise
                self._meter.emit("retry", code=error.code, message=error.message, seconds=0)
                sent, halvings = fewer, halvings + 1
        if halvings:
            self._note_loss(link, kept, sent, "its server refused more")
        return reply

    def _note_loss(
        self, link: ModelLink, whole: Sequence[Message], kept: Sequence[Message], why: str
    ) -> None:
        self.input_was_cut = True
        lost = loss(whole, kept, link.model.count_tokens)
        self._meter.note(f"The model saw only part of what it read: {why}. Left out: {lost}.")

    def _retrying(self, link: ModelLink, request: ChatRequest, expected: Usage, *, is_last: bool) -> Message:
        most, seconds = (MAX_RETRIES, RETRY_BUDGET_SECONDS) if is_last else (1, SECONDS_BEFORE_FALLBACK)
        give_up_at, retries = time.monotonic() + seconds, 0
        while True:
            ticket = Ticket(
                cancellation=self._call.cancellation,
                run_id=self._run_id,
                model_id=link.profile.body.model.model_id,
                tokens=min(expected.input_tokens + expected.output_tokens, link.window or sys.maxsize),
                patience=min(PATIENCE_SECONDS, seconds) if self._is_attended else None,
                is_fallback=link is not self._link,
            )
            try:
                return self._attempts.make(link, request, ticket)
            except ModelError as error:
                # The jitter keeps a sweep's items from all coming back at the same moment.
                delay = (error.retry_after or 0) + FIRST_DELAY_SECONDS * 2**retries * random.uniform(0.5, 1)
                is_spent = retries == most or time.monotonic() + delay > give_up_at
                if not error.retryable or is_spent or self._is_too_late():
                    raise
                self._meter.emit("retry", code=error.code, message=error.message, seconds=round(delay, 1))
            self._call.cancellation.sleep(delay)
            retries += 1


def _fitting(link: ModelLink, request: ChatRequest, sequel: Sequence[Message]) -> Sequence[Message]:
    """The messages for which the reply, the tools and the sequel leave room."""
    if not (window := link.window):
        return request.messages
    count = link.model.count_tokens
    taken = min(request.max_tokens or window // 4, window // 2) + sum(count(each.text) for each in sequel)
    if request.tools:
        taken += count(json.dumps([vars(tool) for tool in request.tools]))
    if (kept := fit_messages(request.messages, window - taken, count)) is None:
        raise ModelError(
            f"The prompt and tools do not fit the model's window of {window:,} tokens. Shorten the"
            f" prompt, or raise contextWindow in the profile {link.profile.alias!r}.",
            code="too_long",
        )
    return kept


def _followed(request: ChatRequest, messages: Sequence[Message], sequel: Sequence[Message]) -> ChatRequest:
    """The sequel is added after trimming, or it would be kept in place of the question that it is about."""
    if sequel and not request.tools:  # Some providers refuse a call to a tool that is not on offer.
        messages = [without_tools(each) for each in messages]
    return dataclasses.replace(request, messages=[*messages, *sequel])
