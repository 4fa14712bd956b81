"""Telling a model what was wrong with its reply, so that it can try once more."""

import json
from collections.abc import Mapping
from typing import Any

from copydesk.agents.output import parse_output
from copydesk.errors import InvalidInput, ModelError
from copydesk.providers.chat import Message

MOST_QUOTED_CHARACTERS = 4000


class Unreadable(ModelError):
    """A reply that should have called a tool or answered, and did neither. No tool has run."""

    def __init__(self, message: str, *, code: str, reply: str) -> None:
        super().__init__(message, code=code)
        self.reply = reply


def fault_in(reply: Message, schema: Mapping[str, Any] | None) -> ModelError | None:
    if schema is None or reply.tool_calls:
        return None
    try:
        parse_output(reply.text, schema)
    except ModelError as fault:
        return fault
    except InvalidInput:
        pass  # A provider may take a schema that cannot be checked here.
    return None


def correction(
    reply: str, fault: ModelError, schema: Mapping[str, Any] | None, window: int | None
) -> list[Message]:
    """The two messages that follow the conversation. They take about a quarter of the window at most."""
    room = min(MOST_QUOTED_CHARACTERS, (window or MOST_QUOTED_CHARACTERS * 2) // 2)
    # The other messages end in advice for a person.
    said = {
        "empty": "It was empty.",
        "no_json": "It held no JSON.",
        "truncated": "It stopped before its end.",
    }
    wish = "Reply again, in the form that you were asked for."
    if schema is not None:
        spelled = json.dumps(schema, ensure_ascii=False)
        fitting = f" that fits this schema: {spelled}" if len(spelled) <= room else "."
        wish = f"Reply again, with only one whole JSON value{fitting}"
    return [
        Message("assistant", reply if reply.strip() and len(reply) <= room else "[Left out.]"),
        Message("user", f"That reply cannot be used. {said.get(fault.code, fault.message)} {wish}"),
    ]
