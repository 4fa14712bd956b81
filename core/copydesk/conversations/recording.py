"""Adding the reply of a turn that has ended to its conversation's messages."""

import dataclasses
import json
from collections.abc import Iterator
from uuid import UUID

from copydesk.conversations.conversation import Said
from copydesk.conversations.replies import Call, Reply, Text
from copydesk.providers.chat import Message, ToolCall
from copydesk.runs.run import Run, RunStatus
from copydesk.storage import UnitOfWork
from copydesk.values import storable

# A model that took the beginning of a page for all of it could write it back without the rest.
NOT_KEPT = "[This result was too long to keep. If you need it, read it again.]"
MAY_HAVE_RUN = "[This call was interrupted, and may have run. Do not repeat it unless the user says so.]"
UNFINISHED = "[This reply did not finish, and its edits to pages were not kept.]"


def reply_of(uow: UnitOfWork, run: Run) -> Reply:
    reply = Reply()
    reply.take(uow.runs.events(run.id, 0, run.last_event))
    reply.close(run)
    return reply


def record_reply(uow: UnitOfWork, conversation_id: UUID) -> Run | None:
    """Return the latest turn. Safe to repeat, so whoever comes next makes up for a process that died."""
    questions = uow.conversations.questions(conversation_id, 1)
    run = uow.runs.get(questions[0].run_id) if questions else None
    if run is None or run.finished_at is None:
        return run
    first = questions[0].number + 1
    numbered = enumerate(messages_of(uow, run), first)
    uow.conversations.put_messages(
        conversation_id, [Said(number=number, message=message, run_id=run.id) for number, message in numbered]
    )
    if run.turn and run.turn.messages:  # This copy would outlive the conversation.
        uow.runs.save(dataclasses.replace(run, turn=dataclasses.replace(run.turn, messages=[])))
    return run


def messages_of(uow: UnitOfWork, run: Run) -> Iterator[Message]:
    """Of a turn that failed outright or was blocked, only its effects: the rest would fail later turns."""
    reply = reply_of(uow, run)
    # A client that set the limit has been given the text so far, and may ask for the rest.
    was_limited = run.error and run.error.code == "truncated" and run.turn and run.turn.wishes.max_tokens
    if run.error and (run.error.code == "blocked" or not (reply.calls or was_limited)):
        if names := [call.name for call in reply.calls if call.was_approved and not call.failed]:
            yield Message("assistant", f"[This reply was blocked after it had called {', '.join(names)}.]")
        return
    text = ""
    for part in reply.parts:
        if isinstance(part, Text):
            text += storable(part.text)
        elif isinstance(part, Call):
            arguments = json.dumps(part.values) if part.arguments_were_cut else part.arguments
            yield Message("assistant", text, tool_calls=(ToolCall(part.id, part.name, arguments),))
            if part.may_have_run:
                yield Message("tool", MAY_HAVE_RUN, tool_call_id=part.id)
            elif part.result is not None:
                result = NOT_KEPT if part.result_was_cut else storable(part.result)
                yield Message("tool", result, tool_call_id=part.id)
            text = ""
    if run.status is not RunStatus.COMPLETED:
        yield Message("assistant", f"{text}\n{UNFINISHED}".strip())
    elif not reply.is_handed_over:
        yield Message("assistant", text)
