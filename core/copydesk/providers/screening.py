"""Guardrails on either side of a model."""

import contextlib
import dataclasses
import json
from collections.abc import Mapping, Sequence
from typing import Any

from copydesk.agents.output import parse_output
from copydesk.errors import ModelError
from copydesk.guardrails.guard import Guard
from copydesk.providers.chat import Message


class Screening:
    """A conversation is sent again with every call, but each of its messages is checked only once."""

    def __init__(self, guard: Guard) -> None:
        self.has_redacted = False
        self._guard = guard
        self._passed: dict[tuple[str, ...], Message] = {}

    def admit(self, messages: Sequence[Message]) -> Sequence[Message]:
        if not self._guard.rules_for("PreGenerate"):
            return messages
        new = [message for message in messages if _key(message) not in self._passed]
        what = "a tool's result" if all(message.role == "tool" for message in new) else "the request"
        sent = [
            [each.text, *(part for c in each.tool_calls for part in (c.name, c.arguments))] for each in new
        ]
        read = [[self._guard.screen_literals("PreGenerate", text, what) for text in texts] for texts in sent]
        screened = self._guard.screen("PreGenerate", read, what)  # At once, so that a judge is asked once.
        self.has_redacted |= screened != sent
        self._passed |= {
            _key(each): _respelled(each, texts) for each, texts in zip(new, screened, strict=True)
        }
        return [self._passed[_key(message)] for message in messages]

    def release(self, reply: Message, schema: Mapping[str, Any] | None) -> Message:
        if self._guard.rules_for("PostGenerate"):
            reply = dataclasses.replace(reply, text=self._released(reply.text, schema))
        self._passed[_key(reply)] = reply  # The model's own words tell it nothing new.
        return reply

    def _released(self, text: str, schema: Mapping[str, Any] | None) -> str:
        # In JSON's own spelling an escape could hide a word, and a redaction could break the syntax.
        with contextlib.suppress(ModelError):
            if schema is not None:
                value = self._guard.screen("PostGenerate", parse_output(text, schema), "the reply")
                return json.dumps(value, ensure_ascii=False)
        if schema is not None:
            text = self._guard.screen_literals("PostGenerate", text, "the reply")
        return self._guard.screen("PostGenerate", text, "the reply")


def _respelled(message: Message, texts: Sequence[str]) -> Message:
    calls = (
        dataclasses.replace(call, name=name, arguments=arguments)
        for call, name, arguments in zip(message.tool_calls, texts[1::2], texts[2::2], strict=True)
    )
    return dataclasses.replace(message, text=texts[0], tool_calls=tuple(calls))


def _key(message: Message) -> tuple[str, ...]:
    calls = (part for call in message.tool_calls for part in (call.id, call.name, call.arguments))
    return (
        message.role,
        message.tool_call_id or "",
        message.text,
        *calls,
        *(each.url for each in message.images),
    )
