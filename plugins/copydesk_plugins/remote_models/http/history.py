"""Makes a history from any client or provider into one that a strict provider takes."""

import dataclasses
import re
from collections.abc import Iterator, Sequence

from copydesk import Image, Message, ToolCall
from copydesk_plugins.remote_models.http.server import Json, parsed

_USABLE_ID = re.compile(r"[a-zA-Z0-9_-]{1,40}")  # Anthropic's characters, and OpenAI's length.
_NOT_IN_A_NAME = re.compile(r"[^a-zA-Z0-9_-]")
_NO_RESULT = "The call was not run."


def system_text(messages: Sequence[Message]) -> str:
    return "\n\n".join(each.text for each in messages if each.role == "system" and each.text.strip())


def dialogue(messages: Sequence[Message]) -> list[Message]:
    """Paired, without system and empty messages, and neither begun nor ended by the model."""
    said = [
        each
        for each in paired(messages)
        if each.role != "system"
        and (each.text.strip() or each.images or each.tool_calls or each.role == "tool")
    ]
    if not said or said[0].role != "user":
        said.insert(0, Message("user", "Begin."))
    if said[-1].role == "assistant":
        said.append(Message("user", "Continue."))
    return said


def alternating(messages: Sequence[Message]) -> list[Message]:
    """The dialogue with the system text in its first question, and with nobody speaking twice in a row."""
    turns = [Message("user", system)] if (system := system_text(messages)) else []
    for message in dialogue(messages):
        if turns and turns[-1].role == message.role != "tool":
            earlier = turns.pop()
            text = "\n\n".join(filter(None, (earlier.text, message.text)))
            message = dataclasses.replace(message, text=text, images=earlier.images + message.images)
        turns.append(message)
    return turns


def paired(messages: Sequence[Message]) -> Iterator[Message]:
    """Each call has an id of its own, and one result, which follows it in the order of the calls."""
    used: set[str] = set()
    for message, results in _with_results(messages):
        calls = tuple(_well_named(call, used) for call in message.tool_calls)
        yield dataclasses.replace(message, tool_calls=calls) if calls else message
        for old, new in zip(message.tool_calls, calls, strict=True):
            at = next((at for at, result in enumerate(results) if result.tool_call_id == old.id), None)
            yield Message("tool", _NO_RESULT if at is None else results.pop(at).text, tool_call_id=new.id)
        yield from (Message("user", f"A tool returned:\n{result.text}") for result in results)


def arguments_of(call: ToolCall) -> Json:
    """Broken ones are sent as none, so that the model can be told of its mistake."""
    arguments = parsed(call.arguments.encode(errors="replace"))
    return arguments if isinstance(arguments, dict) else {}


def inline(image: Image) -> tuple[str, str] | None:
    """The media type and the base64, unless the image is an address."""
    head, _, data = image.url.partition(",")
    return (head[5:].partition(";")[0].lower(), data) if head.startswith("data:") else None


def _with_results(messages: Sequence[Message]) -> list[tuple[Message, list[Message]]]:
    """Each message that is no result, with the results that came before the model spoke again."""
    opening: list[Message] = []
    groups, results = [(Message("system", ""), opening)], opening
    for message in messages:
        if message.role == "tool":
            results.append(message)
            continue
        groups.append((message, []))
        if message.role == "assistant":
            results = groups[-1][1]
    return groups if opening else groups[1:]


def _well_named(call: ToolCall, used: set[str]) -> ToolCall:
    call_id, number = call.id, len(used)
    while call_id in used or not _USABLE_ID.fullmatch(call_id):
        call_id, number = f"call_{number}", number + 1
    used.add(call_id)
    return dataclasses.replace(call, id=call_id, name=_NOT_IN_A_NAME.sub("_", call.name)[:128] or "unnamed")
