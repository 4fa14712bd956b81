import collections
import json
import re
from collections.abc import Callable
from typing import Any
from uuid import uuid4

from copydesk.errors import ModelError
from copydesk.providers.chat import ChatReply, ChatRequest, Message, ModelCall, ToolCall
from copydesk.providers.provider import ChatModel

Reply = str | ToolCall | ChatReply | Exception


def call(tool: str, /, **arguments: Any) -> ToolCall:
    """A reply that calls a tool."""
    return ToolCall(f"call_{uuid4().hex[:8]}", tool, json.dumps(arguments))


class ScriptedModel(ChatModel):
    """Replies are text, a `call`, a whole `ChatReply`, or an exception to raise."""

    sees_images = True

    def __init__(self) -> None:
        self.requests: list[ChatRequest] = []
        """What has reached the model, in order."""
        self._script: collections.deque[Reply] = collections.deque()
        self._responder: Callable[[ChatRequest], Reply] | None = None

    def script(self, *replies: Reply) -> None:
        """Queue one reply for each of the next requests."""
        self._script.extend(replies)

    def respond(self, responder: Callable[[ChatRequest], Reply]) -> None:
        """Work out each reply that is not queued. Use this for sweeps, whose items have no fixed order."""
        self._responder = responder

    def chat(self, request: ChatRequest, call: ModelCall) -> ChatReply:
        self.requests.append(request)
        if self._script:
            reply = self._script.popleft()
        elif self._responder:
            reply = self._responder(request)
        else:
            raise ModelError("The scripted model has no reply left.")
        call.cancellation.check()
        if isinstance(reply, Exception):
            raise reply
        if not isinstance(reply, ChatReply):
            message = (
                Message("assistant", reply)
                if isinstance(reply, str)
                else Message("assistant", "", tool_calls=(reply,))
            )
            reply = ChatReply(message=message, finish_reason="stop")
        for word in re.findall(r"\S+\s*|\s+", reply.message.text):
            call.on_text(word)
        return reply
