"""Checking what a client says to an interrupt against the run that raised it."""

import contextlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any

from marshmallow.validate import Length

from copydesk import schemas
from copydesk.definitions.references import as_id
from copydesk.errors import InvalidInput, NotFound
from copydesk.providers.chat import Message, ToolCall
from copydesk.runs.run import APPROVE, DENY, Question, Run
from copydesk_web.agui.inputs import Resume
from copydesk_web.api.messages import compact_text
from copydesk_web.context import actor, site


@dataclass(frozen=True, kw_only=True)
class _ToolResult:
    tool_call_id: str
    result: Any = None


@dataclass(frozen=True, kw_only=True)
class _ToolResults:
    tool_results: Annotated[list[_ToolResult], Length(max=128)]


def interrupt_id(run: Run) -> str:
    return f"{run.id}:{run.waiting.name}" if run.waiting else str(run.id)


def interrupted_run(resume: Resume, thread: str) -> tuple[Run, str]:
    """The run, and the name of the question, which is empty if the interrupt was for the client's tools."""
    given, _, name = resume.interrupt_id.partition(":")
    with contextlib.suppress(NotFound):
        if run_id := as_id(given):
            return site().turns.interrupted(actor(), run_id, thread, name), name
    raise _fault("interruptId", "This thread has no such interrupt.")


def answer_in(resume: Resume, question: Question) -> str:
    payload = resume.payload
    if question.call is None:
        answer = payload.get("answer") if isinstance(payload, dict) else payload
        if not isinstance(answer, str):
            raise _fault("payload", 'Must be {"answer": TEXT}.')
        return answer
    approved = resume.status == "resolved" and (
        payload.get("approved") if isinstance(payload, dict) else payload
    )
    if not isinstance(approved, bool):
        raise _fault("payload", 'Must be {"approved": true} or {"approved": false}.')
    return APPROVE if approved else DENY


def with_tool_results(
    messages: Sequence[Message], resume: Resume, calls: Sequence[ToolCall]
) -> list[Message]:
    if not calls:
        raise _fault("interruptId", "That run left no tool call to answer.")
    if resume.status == "cancelled":
        results = {call.id: "Error: The user cancelled this call." for call in calls}
    else:
        given = schemas.load(_ToolResults, resume.payload or {}, "The payload of resume").tool_results
        results = {each.tool_call_id: compact_text(each.result) for each in given}
    if strangers := results.keys() - {call.id for call in calls}:
        raise _fault("payload", f"That run made no call {min(strangers)[:200]!r}.")
    # A client need not have kept the calls. Only its latest turn counts, since ids may repeat.
    start = max((number for number, message in enumerate(messages) if message.role == "user"), default=0)
    kept = {call.id for message in messages[start:] for call in message.tool_calls}
    lost = Message("assistant", "", tool_calls=tuple(call for call in calls if call.id not in kept))
    return [
        *messages,
        lost,
        *(Message("tool", text, tool_call_id=call_id) for call_id, text in results.items()),
    ]


def _fault(key: str, message: str) -> InvalidInput:
    return schemas.invalid("The request", {f"resume.{key}": [message]})
