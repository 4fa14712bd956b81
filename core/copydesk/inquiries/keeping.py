"""Keeping a session's turns in its conversation."""

import dataclasses
from collections.abc import Sequence
from uuid import UUID, uuid4

from copydesk.conversations.conversation import Conversation, Said, title_from
from copydesk.conversations.recording import record_reply
from copydesk.inquiries.session import MEMORY, Session
from copydesk.runs.run import Run, RunStatus
from copydesk.runs.transitions import transition
from copydesk.storage import UnitOfWork
from copydesk.values import now

ENDED_CONVERSATIONS = "conversation.ended"


def latest_turn(uow: UnitOfWork, session: Session) -> Run | None:
    """With its reply recorded, if it has ended."""
    is_kept = uow.conversations.get(session.conversation_id) is not None
    return record_reply(uow, session.conversation_id) if is_kept else None


def append(uow: UnitOfWork, session: Session, said: Sequence[Said]) -> None:
    if not said:
        return
    conversation = uow.conversations.get(session.conversation_id) or Conversation(
        id=session.conversation_id,
        user_id=session.user_id,
        title=title_from(next((each.message.text for each in said if each.message.role == "user"), "")),
        surface_id=None,
    )
    uow.conversations.save(dataclasses.replace(conversation, updated_at=now()))
    numbered = enumerate(said, uow.conversations.last_number(conversation.id) + 1)
    uow.conversations.put_messages(
        conversation.id, [dataclasses.replace(each, number=number) for number, each in numbered]
    )


def as_opening(said: Sequence[Said], run_id: UUID) -> list[Said]:
    """What a client sent to begin this turn."""
    *before, last = (dataclasses.replace(each, run_id=run_id) for each in joined(said))
    return [*before, dataclasses.replace(last, resumes=last.message.role == "tool")]


def as_imported(said: Sequence[Said]) -> list[Said]:
    imported, turn_id = [], uuid4()
    for each in joined(said):
        turn_id = uuid4() if each.message.role == "user" else turn_id
        imported.append(dataclasses.replace(each, run_id=turn_id, is_imported=True))
    return imported


def joined(said: Sequence[Said]) -> list[Said]:
    """A turn has one question, and a client may send several messages in a row."""
    whole: list[Said] = []
    for each in said:
        if whole and whole[-1].message.role == each.message.role == "user":
            first = whole.pop()
            message = dataclasses.replace(
                each.message,
                text=f"{first.message.text}\n\n{each.message.text}",
                images=first.message.images + each.message.images,
            )
            whole.append(
                dataclasses.replace(each, message=message, upload_ids=first.upload_ids + each.upload_ids)
            )
        else:
            whole.append(each)
    return whole


def stop_turn(uow: UnitOfWork, session: Session) -> None:
    if (run := latest_turn(uow, session)) and run.finished_at is None:
        transition(uow, run, RunStatus.CANCELLED)


def end_conversation(uow: UnitOfWork, session: Session) -> Session:
    """Its messages stay. Return the session as it is with a new one, not yet saved."""
    if latest_turn(uow, session) and session.features[MEMORY]:
        ended = {"conversationId": str(session.conversation_id), "userId": str(session.user_id)}
        uow.outbox.add(ENDED_CONVERSATIONS, ended)
    return dataclasses.replace(session, conversation_id=uuid4())
