"""Making a conversation that a client kept fit for a model."""

import collections
from collections.abc import Sequence

from copydesk.providers.chat import Message, uploads_of

NO_RESULT = "Error: This call was never answered."


def mended(messages: Sequence[Message]) -> list[Message]:
    """One system message first, and after each tool call exactly one result, as providers demand."""
    turns: list[tuple[Message, dict[str, Message]]] = []
    unanswered: dict[str, list[dict[str, Message]]] = collections.defaultdict(list)
    for message in messages:
        if message.role == "tool":
            if askers := unanswered[message.tool_call_id or ""]:  # Models use an id again in later replies.
                askers.pop()[message.tool_call_id or ""] = message
        elif message.role != "system" and _says_anything(message):
            turns.append((message, {}))
            for call in message.tool_calls:
                unanswered[call.id].append(turns[-1][1])

    system = "\n\n".join(message.text for message in messages if message.role == "system" and message.text)
    whole = [Message("system", system)] if system else []
    for message, results in turns:
        whole.append(message)
        whole += [
            results.get(c.id) or Message("tool", NO_RESULT, tool_call_id=c.id) for c in message.tool_calls
        ]
    return whole


def _says_anything(message: Message) -> bool:
    return bool(message.text or message.tool_calls or message.images or uploads_of(message))


def last_question(messages: Sequence[Message]) -> str:
    return next((message.text for message in reversed(messages) if message.role == "user"), "")
