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
        return list(map(self._admitted, messages)) if self._guard.rules_for("PreGenerate") else messages

    def release(self, reply: Message, schema: Mapping[str, Any] | None) -> Message:
        if self._guard.rules_for("PostGenerate"):
            reply = dataclasses.replace(reply, text=self._released(reply.text, schema))
        self._passed[_key(reply)] = reply  # The model's own words tell it nothing new.
        return reply

    def _admitted(self, message: Message) -> Message:
        if (key := _key(message)) not in self._passed:
            what = "a tool's result" if message.role == "tool" else "the request"
            parts = [message.text, *(call.arguments for call in message.tool_calls)]
            text, *arguments = screened = self._guard.screen("PreGenerate", parts, what)
            self.has_redacted |= screened != parts
            calls = (
                dataclasses.replace(call, arguments=each)
                for call, each in zip(message.tool_calls, arguments, strict=True)
            )
            self._passed[key] = dataclasses.replace(message, text=text, tool_calls=tuple(calls))
        return self._passed[key]

    def _released(self, text: str, schema: Mapping[str, Any] | None) -> str:
        # In JSON's own spelling an escape could hide a word, and a redaction could break the syntax.
        with contextlib.suppress(ModelError):
            if schema is not None:
                value = self._guard.screen("PostGenerate", parse_output(text, schema), "the reply")
                return json.dumps(value, ensure_ascii=False)
        return self._guard.screen("PostGenerate", text, "the reply")


def _key(message: Message) -> tuple[str, ...]:
    calls = (part for call in message.tool_calls for part in (call.id, call.name, call.arguments))
    return message.role, message.tool_call_id or "", message.text, *calls
