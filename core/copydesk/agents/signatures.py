"""Giving back the thoughts and signatures that a client's transcript has no place for."""

import dataclasses
from collections.abc import Iterator, Sequence

from copydesk.agents.loop import HANDED_OVER
from copydesk.providers.chat import Message, ToolCall, stored_message
from copydesk.runs.context import RunContext
from copydesk.runs.store import RunFilter
from copydesk.values import json_object

MAX_TURNS_BACK = 20


def with_signatures(context: RunContext, messages: Sequence[Message]) -> Sequence[Message]:
    """If they end in the results of a client's tools. Some providers refuse to go on without."""
    if not messages or messages[-1].role != "tool":
        return messages
    start = max((number + 1 for number, each in enumerate(messages) if each.role == "user"), default=0)
    if not any(map(_is_bare, messages[start:])):
        return messages
    signed = [each for each in _handed_over(context) if each.tool_calls and not _is_bare(each)]
    return [
        *messages[:start],
        *(_signed(each, signed) if _is_bare(each) else each for each in messages[start:]),
    ]


def _is_bare(message: Message) -> bool:
    return bool(message.tool_calls) and not (message.reasoning or any(c.extra for c in message.tool_calls))


def _handed_over(context: RunContext) -> Iterator[Message]:
    """Newest turn first, and none that could read what its user no longer reaches."""
    actor, thread = context.actor, RunFilter(conversation_id=context.run.conversation_id)
    with context.database.read() as uow:
        turns = uow.runs.listing((actor.id, actor.reach()), thread, 0, MAX_TURNS_BACK).items
        records = [uow.runs.steps(turn.id).get(HANDED_OVER) for turn in turns]
    return (stored_message(each) for record in records if record for each in record.output)


def _signed(message: Message, signed: Sequence[Message]) -> Message:
    """A call that the client has edited gets nothing, since a signature is for the call as it was made."""
    calls, reasoning = [], ""
    for call in message.tool_calls:
        found = ((reply, made) for reply in signed for made in reply.tool_calls if _is_same(made, call))
        reply, made = next(found, (message, call))
        calls.append(dataclasses.replace(call, extra=made.extra))
        reasoning = reasoning or reply.reasoning
    return dataclasses.replace(message, tool_calls=tuple(calls), reasoning=reasoning)


def _is_same(made: ToolCall, sent: ToolCall) -> bool:
    return (made.id, made.name) == (sent.id, sent.name) and json_object(made.arguments) == json_object(
        sent.arguments
    )
