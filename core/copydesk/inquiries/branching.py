"""Going back to an earlier reply, as a client does when it regenerates or edits a message."""

from collections.abc import Sequence
from uuid import UUID

from copydesk.conversations.conversation import Said
from copydesk.inquiries.session import Mark, Session
from copydesk.storage import UnitOfWork


def marks_after(marks: Sequence[Mark], point: Mark) -> list[Mark]:
    return [each for each in marks if each.created_at > point.created_at]


def split_at(uow: UnitOfWork, conversation_id: UUID, run_id: UUID) -> tuple[list[Said], list[Said]]:
    """The conversation up to the end of that run's reply, or nothing if it lacks it, and the rest."""
    stored = uow.conversations.messages(conversation_id, 1)
    end = max((n + 1 for n, each in enumerate(stored) if each.run_id == run_id), default=0)
    return stored[:end], stored[end:]


def take_back(uow: UnitOfWork, session: Session, later: Sequence[Mark], rest: Sequence[Said]) -> bool:
    """Remove the rest of the conversation, if it is one reply that only talked. Return whether it was.

    That is a regenerated reply, or the answer to a side request such as for a title. It keeps its mark, so
    that it becomes a session of its own if a client goes on from it after all.
    """
    if len(later) != 1 or later[0].has_acted or {each.run_id for each in rest} != {later[0].run_id}:
        return False
    uow.conversations.remove_messages(session.conversation_id, rest[0].number)
    uow.sessions.move_marks([later[0].run_id], None)
    return True


def take_back_attempt(uow: UnitOfWork, session: Session, sent: Sequence[Said]) -> None:
    """Remove the last turn, which did not complete, if it called no tool and is being asked for again."""
    [question] = uow.conversations.questions(session.conversation_id, 1)
    turn = uow.conversations.of_turn(session.conversation_id, question.run_id)
    is_repeated = any(each.message == question.message for each in sent)
    if is_repeated and not any(each.message.tool_calls for each in turn):
        uow.conversations.remove_messages(session.conversation_id, turn[0].number)
