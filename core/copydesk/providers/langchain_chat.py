"""Any LangChain chat model as one of ours. It is imported only once a plugin offers such a model."""

import contextlib
import json
import queue
import threading
from collections.abc import Generator, Iterator, Sequence
from typing import Any, cast

from langchain_core import exceptions
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, AIMessageChunk, BaseMessage, convert_to_messages
from langchain_core.messages.ai import add_ai_message_chunks
from pydantic import SecretStr

from copydesk.cancellation import Cancellation
from copydesk.errors import ModelError
from copydesk.providers.chat import ChatReply, ChatRequest, Message, ModelCall
from copydesk.providers.constrained import with_system_text
from copydesk.providers.openai_reply import OpenAIReplyReader
from copydesk.providers.openai_wire import openai_request
from copydesk.providers.provider import ChatModel

_LONGEST_MESSAGE = 1000
# LangChain has no common names for these, so a model's own fields tell which it uses.
_FIELDS = {
    "temperature": ("temperature",),
    "max_tokens": (
        "max_tokens",
        "max_output_tokens",
        "max_completion_tokens",
        "num_predict",
        "max_new_tokens",
    ),
    "top_p": ("top_p",),
    "seed": ("seed", "random_seed"),
}
_FINISH_KEYS = ("finish_reason", "stop_reason", "done_reason", "stopReason")
_FINISH_REASONS = {
    "tool_use": "stop",
    "complete": "stop",
    "model_context_window_exceeded": "length",
    **dict.fromkeys(
        ("refusal", "safety", "recitation", "prohibited_content", "content_filtered", "guardrail_intervened"),
        "content_filter",
    ),
}
_THOUGHTS = ("thinking", "redacted_thinking", "reasoning", "reasoning_content")
# A kind of exception, the statuses that mean the same in an SDK's own, our code, and whether to try again.
_FAULTS: tuple[tuple[tuple[type[Exception], ...], Sequence[int], str, bool], ...] = (
    ((exceptions.ContextOverflowError,), [413], "too_long", False),
    (
        (exceptions.ModelAuthenticationError, exceptions.ModelPermissionDeniedError),
        [401, 403],
        "unauthorized",
        False,
    ),
    ((exceptions.ModelNotFoundError,), [404], "unavailable", False),
    ((exceptions.ModelRateLimitError,), [429], "rate_limited", True),
    ((exceptions.ModelTimeoutError, TimeoutError), [408], "timeout", True),
    ((exceptions.ModelConnectionError, ConnectionError), [], "unreachable", True),
    ((exceptions.ModelAPIError,), range(500, 600), "model_error", True),
)


class LangChainChat(ChatModel):
    """What a LangChain model becomes when `Provider.connect` returns one.

    Wrap it yourself to say what its `profile` does not: `LangChainChat(model, sees_images=True)`.
    """

    def __init__(
        self,
        model: BaseChatModel,
        *,
        window: int | None = None,
        calls_tools: bool | None = None,
        sees_images: bool | None = None,
    ) -> None:
        if not isinstance(model, BaseChatModel):
            raise ModelError(
                f"The provider made a {type(model).__name__}, not a chat model."
                " Its `connect` must return a ChatModel, or a LangChain BaseChatModel.",
                code="unavailable",
            )
        known = model.profile or {}
        binds_tools = type(model).bind_tools is not BaseChatModel.bind_tools
        self.window = window or known.get("max_input_tokens")
        self.calls_tools = (
            binds_tools and known.get("tool_calling", True) if calls_tools is None else calls_tools
        )
        self.sees_images = known.get("image_inputs", False) if sees_images is None else sees_images
        self._model = model
        self._warned: set[str] = set()
        self._thoughts: dict[str, AIMessage] = {}
        """What came with each turn of calls, by its first call's id. Providers sign it, and want it back."""

    def chat(self, request: ChatRequest, call: ModelCall) -> ChatReply:
        reader, pieces = OpenAIReplyReader(call), []
        with contextlib.closing(_interruptible(self._stream(request, call), call.cancellation)) as stream:
            for piece in stream:
                pieces.append(piece)
                reader.feed(_as_openai(piece))
        # LangChain's convention is that each piece counts only its own tokens.
        if counts := [piece.usage_metadata for piece in pieces if piece.usage_metadata]:
            read, written = sum(c["input_tokens"] for c in counts), sum(c["output_tokens"] for c in counts)
            reader.feed({"usage": {"prompt_tokens": read, "completion_tokens": written}})
        reply = reader.finish(done=True)
        if reply.message.tool_calls:
            self._thoughts[reply.message.tool_calls[0].id] = _joined(pieces)
        return reply

    def _stream(self, request: ChatRequest, call: ModelCall) -> Generator[AIMessage, None, None]:
        try:
            model: Any = self._tuned(request, call)
            if request.tools:
                choice = {"tool_choice": "any"} if request.must_call else {}
                model = model.bind_tools(openai_request(request)["tools"], **choice)
            yield from model.stream(self._messages(request), stop=list(request.stop) or None)
        except ModelError:
            raise
        except Exception as error:
            raise self._explained(error) from None  # The cause may quote the key.

    def _tuned(self, request: ChatRequest, call: ModelCall) -> BaseChatModel:
        fields, values = type(self._model).model_fields, {}
        for wish, names in _FIELDS.items():
            if (value := getattr(request, wish)) is None:
                continue
            if name := next((name for name in names if name in fields), None):
                values[name] = value
            elif wish not in self._warned:
                self._warned.add(wish)
                call.warn(f"{type(self._model).__name__} has no setting for {wish}, so it was not applied.")
        return self._model.model_copy(update=values)

    def _messages(self, request: ChatRequest) -> list[BaseMessage]:
        messages = request.messages
        if (
            request.schema is not None
        ):  # `with_structured_output` would hide the text, and whether it was cut.
            schema = json.dumps(dict(request.schema), ensure_ascii=False)
            messages = with_system_text(messages, f"Answer with only JSON that fits this schema: {schema}")
        converted = convert_to_messages(openai_request(ChatRequest(messages=messages))["messages"])
        return [self._with_thoughts(ours, theirs) for ours, theirs in zip(messages, converted, strict=True)]

    def _with_thoughts(self, ours: Message, theirs: BaseMessage) -> BaseMessage:
        """The words and the calls stay ours, since a guardrail may have changed them."""
        if not ours.tool_calls or not (original := self._thoughts.get(ours.tool_calls[0].id)):
            return theirs
        blocks = [
            each for each in original.content if isinstance(each, dict) and each.get("type") in _THOUGHTS
        ]
        if blocks:
            theirs.content = [*blocks, *([{"type": "text", "text": ours.text}] if ours.text else [])]
        theirs.additional_kwargs = {
            name: value
            for name, value in original.additional_kwargs.items()
            if name not in ("tool_calls", "function_call")
        }
        return theirs

    def _explained(self, error: Exception) -> ModelError:
        words = str(error)
        for secret in vars(self._model).values():
            if isinstance(secret, SecretStr) and len(secret) > 3:
                words = words.replace(secret.get_secret_value(), "[key]")
        response = getattr(error, "response", None)  # Most SDKs attach it.
        status = getattr(error, "status_code", None) or getattr(response, "status_code", None)
        code, retryable = next(
            (
                (code, again)
                for kinds, statuses, code, again in _FAULTS
                if isinstance(error, kinds) or status in statuses
            ),
            ("model_error", getattr(error, "is_retryable", False)),
        )
        if code == "unauthorized":  # Servers tend to quote part of the key.
            words = "The key was refused. Check the connection's settings."
        return ModelError(
            f"{type(self._model).__name__} failed with {type(error).__name__}. {words[:_LONGEST_MESSAGE]}",
            code=code,
            retryable=retryable,
            retry_after=_retry_after(response),
        )


def _interruptible(
    pieces: Generator[AIMessage, None, None], cancellation: Cancellation
) -> Generator[AIMessage, None, None]:
    """Read on another thread, since nothing can break off a LangChain model while it waits for its server."""
    arrived: queue.SimpleQueue[AIMessage | BaseException | None] = queue.SimpleQueue()
    abandoned = threading.Event()

    def read() -> None:
        try:
            with contextlib.closing(pieces):
                for piece in pieces:
                    if abandoned.is_set():
                        break
                    arrived.put(piece)
        except BaseException as error:
            arrived.put(error)
        arrived.put(None)

    try:
        with cancellation.interrupting(lambda: arrived.put(None)):
            threading.Thread(target=read, name="langchain model", daemon=True).start()
            while (piece := arrived.get()) is not None:
                if isinstance(piece, BaseException):
                    raise piece
                yield piece
        cancellation.check()
    finally:
        abandoned.set()


def _as_openai(piece: AIMessage) -> dict[str, Any]:
    """Its reader joins calls from their raw text. LangChain's would make half a call look whole."""
    blocks = piece.content_blocks if isinstance(piece.content, list) else []
    thought = "".join(block.get("reasoning", "") for block in blocks if block["type"] == "reasoning")
    delta = {
        "content": str(piece.text),
        "reasoning": thought or piece.additional_kwargs.get("reasoning_content"),
        "refusal": piece.additional_kwargs.get("refusal"),
        "tool_calls": list(_fragments(piece)),
    }
    return {"choices": [{"delta": delta, "finish_reason": _finish_reason(piece.response_metadata)}]}


def _fragments(piece: AIMessage) -> Iterator[dict[str, Any]]:
    calls: list[Any]
    if isinstance(piece, AIMessageChunk):
        calls = piece.tool_call_chunks
    else:
        calls = [
            {**call, "index": n} for n, call in enumerate([*piece.tool_calls, *piece.invalid_tool_calls])
        ]
    for call in calls:
        function = {"name": call.get("name"), "arguments": call.get("args")}
        yield {"index": call.get("index"), "id": call.get("id"), "function": function}


def _finish_reason(metadata: dict[str, Any]) -> str | None:
    if metadata.get("status") == "incomplete":  # OpenAI's Responses API
        return "content_filter" if "content_filter" in str(metadata.get("incomplete_details")) else "length"
    reason = next((str(metadata[key]).lower() for key in _FINISH_KEYS if metadata.get(key)), None)
    return reason and _FINISH_REASONS.get(reason, reason)


def _joined(pieces: list[AIMessage]) -> AIMessage:
    return add_ai_message_chunks(*cast("list[AIMessageChunk]", pieces)) if len(pieces) > 1 else pieces[0]


def _retry_after(response: object) -> float | None:
    headers = getattr(response, "headers", None) or {}
    seconds = str(headers.get("retry-after", ""))
    return float(seconds) if seconds.isdecimal() else None
