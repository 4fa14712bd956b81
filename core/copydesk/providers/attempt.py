"""One call to one model: in its turn, within its time, screened and logged."""

import contextlib
import dataclasses
import itertools
import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol

from copydesk.cancellation import Cancellation, Cancelled
from copydesk.deadlines import deadline
from copydesk.errors import ModelError
from copydesk.guardrails.gate import Gate
from copydesk.guardrails.guard import Guard
from copydesk.providers import constrained
from copydesk.providers.chat import (
    IMAGE_TOKENS,
    ChatReply,
    ChatRequest,
    FinishReason,
    Message,
    ModelCall,
    Usage,
    estimate_tokens,
)
from copydesk.providers.correcting import Unreadable
from copydesk.providers.link import ModelLink
from copydesk.providers.meter import Meter, Receipt
from copydesk.providers.screening import Screening
from copydesk.providers.throttle import Ticket, turn_of
from copydesk.providers.window import spelled_out


@dataclass(frozen=True, kw_only=True)
class PastCall:
    """One request to a model. Where the server reported no usage, it is estimated."""

    profile: str
    model_id: str
    usage: Usage
    failed: bool


@dataclass
class Listener:
    """Takes a reply's words in place of the run's log."""

    on_start: Callable[[], object]
    on_text: Callable[[str], bool | None]
    has_enough: bool = False
    finish_reason: FinishReason = "unknown"

    def begin(self) -> None:
        self.has_enough = False
        self.on_start()

    def hear(self, text: str) -> None:
        self.has_enough = self.has_enough or self.on_text(text) is True


class Attempts:
    """Those of one step."""

    def __init__(self, call: ModelCall, meter: Meter, guard: Guard, screening: Screening) -> None:
        self.has_spoken = False
        """Whether the latest passed on any words."""
        self.listener: Listener | None = None
        self.past: list[PastCall] = []
        self._call = call
        self._meter = meter
        self._guard = guard
        self._screening = screening

    def make(self, link: ModelLink, request: ChatRequest, ticket: Ticket) -> Message:
        way = _way_of_calling(link, request)
        sent = request if way is None else way.rewrite(request, link.window)
        listener = self.listener
        gate = Gate(
            self._guard, listener.hear if listener else self._call.on_text, streams=request.schema is None
        )
        self.has_spoken = False
        with contextlib.ExitStack() as logged:
            # The turn ends before the reply is screened, since a judge may need the same connection.
            with turn_of(link.throttle, ticket):
                receipt = logged.enter_context(self._meter.model_call(link, _news(request.messages)))
                logged.push(lambda fault, *_: self._remember(link, receipt, failed=fault is not None))
                if listener:
                    listener.begin()
                try:
                    reply = self._timed(link, sent, gate if way is None else None, receipt)
                finally:
                    ticket.tokens = receipt.usage.input_tokens + receipt.usage.output_tokens
            if listener:
                listener.finish_reason = reply.finish_reason
            message = reply.message if listener and reply.finish_reason == "length" else _whole(reply, link)
            if way is not None:
                message = self._read(way, reply, request)
                if message.text:
                    gate.feed(message.text)
            message = self._screening.release(message, request.schema)
            receipt.response = spelled_out(message)
        gate.finish(message.text)
        return message

    def _remember(self, link: ModelLink, receipt: Receipt, *, failed: bool) -> None:
        model_id = link.profile.body.model.model_id
        self.past.append(
            PastCall(profile=link.profile.alias, model_id=model_id, usage=receipt.usage, failed=failed)
        )

    def _read(self, way: "WayOfCalling", reply: ChatReply, request: ChatRequest) -> Message:
        try:
            return way.read_reply(reply, request)
        except ModelError as error:
            # The message may quote the reply, which has not been screened.
            message = (
                "The model's reply is not a tool call. Try again."
                if self._guard.withholding
                else error.message
            )
            raise Unreadable(message, code=error.code, reply=reply.message.text) from None

    def _timed(self, link: ModelLink, request: ChatRequest, gate: Gate | None, receipt: Receipt) -> ChatReply:
        limit, own = link.settings.timeout_seconds, Cancellation()
        pieces: list[str] = []
        listener = self.listener

        def on_text(text: str) -> None:
            pieces.append(text)
            if gate:
                gate.feed(text)
            if listener and listener.has_enough:
                own.request()

        try:
            with deadline(limit, own), self._call.cancellation.interrupting(own.request):
                reply = link.model.chat(
                    request, dataclasses.replace(self._call, cancellation=own, on_text=on_text)
                )
        except (Cancelled, ModelError) as error:
            # A provider bills a request that it has begun to work on, whether or not anyone waits.
            if pieces or isinstance(error, Cancelled) or error.code in ("timeout", "interrupted"):
                receipt.usage = estimated(request, "".join(pieces))
            if listener and listener.has_enough:
                self._call.cancellation.check()
                return ChatReply(message=Message("assistant", "".join(pieces)), finish_reason="stop")
            # JSON reaches a client only once it has been checked.
            self.has_spoken = bool(pieces) and gate is not None and request.schema is None
            if isinstance(error, ModelError) or self._call.cancellation.requested:
                raise
            raise ModelError(
                f"The model did not finish within {limit:g} s. Check its server, or raise timeoutSeconds"
                f" in the profile {link.profile.alias!r}.",
                code="timeout",
            ) from None
        receipt.usage = reply.usage or estimated(request, spelled_out(reply.message))
        return reply


class WayOfCalling(Protocol):
    """How tools are offered to a model that does not call them by itself."""

    def rewrite(self, request: ChatRequest, window: int | None) -> ChatRequest: ...

    def read_reply(self, reply: ChatReply, request: ChatRequest) -> Message: ...


def estimated(request: ChatRequest, reply: str) -> Usage:
    asked = [*map(spelled_out, request.messages), *(json.dumps(tool.parameters) for tool in request.tools)]
    pictures = sum(len(message.images) for message in request.messages) * IMAGE_TOKENS
    return Usage(pictures + sum(map(estimate_tokens, asked)), estimate_tokens(reply))


def _way_of_calling(link: ModelLink, request: ChatRequest) -> WayOfCalling | None:
    if not request.tools:
        return None
    if link.settings.tool_commands:
        from copydesk.providers import commands

        return commands
    told = link.settings.tool_calling
    return None if (link.model.calls_tools_in(request) if told is None else told) else constrained


def _whole(reply: ChatReply, link: ModelLink) -> Message:
    if reply.finish_reason == "length":
        raise ModelError(
            "The model's reply was cut off, so none of it was used. Ask for less, or raise maxTokens or"
            f" contextWindow in the profile {link.profile.alias!r}.",
            code="truncated",
        )
    if reply.finish_reason == "filtered":
        raise ModelError(
            "The provider's content filter stopped the reply. Reword the request.", code="filtered"
        )
    return reply.message


def _news(messages: Sequence[Message]) -> str:
    """What has been said since the model last spoke."""
    latest = list(itertools.takewhile(lambda message: message.role != "assistant", reversed(messages)))
    return "\n\n".join(f"[{message.role}] {message.text}" for message in reversed(latest))
