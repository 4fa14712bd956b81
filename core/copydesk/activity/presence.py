"""Which of a user's conversations are going on."""

from datetime import datetime
from uuid import UUID

from copydesk.conversations.conversation import Conversation
from copydesk.inquiries.session import IDLE_LIMIT
from copydesk.records.store import RESERVED, Collection
from copydesk.storage import UnitOfWork
from copydesk.values import now

MAX_CONVERSATIONS = 40


def going_on(uow: UnitOfWork, user_id: UUID) -> list[Conversation]:
    """Oldest first. One that a session began ends with it. The copilot's have none, and are put away."""
    latest = uow.conversations.listing(user_id, "", 0, MAX_CONVERSATIONS).items
    recent = [each for each in latest if now() - each.updated_at < IDLE_LIMIT]
    if not recent:
        return []
    sessions = uow.sessions.by_conversation(user_id, [each.id for each in recent])
    closings = _closings(uow, user_id)
    closed = {each.id for each in recent if each.id in closings and closings[each.id] >= each.updated_at}
    present = (each for each in recent if each.id in sessions or (each.surface_id and each.id not in closed))
    return sorted(present, key=lambda each: each.created_at)


def put_away(uow: UnitOfWork, conversation: Conversation) -> None:
    """Until it is next spoken to."""
    collection = _collection(conversation.user_id)
    for key, moment in _closings(uow, conversation.user_id).items():
        if now() - moment > IDLE_LIMIT:
            uow.records.remove(collection, str(key))
    uow.records.put(collection, str(conversation.id), {"at": now().isoformat()})


def _closings(uow: UnitOfWork, user_id: UUID) -> dict[UUID, datetime]:
    records = uow.records.listing(_collection(user_id), 0, None)
    return {UUID(key): datetime.fromisoformat(record["at"]) for key, record in records.items()}


def _collection(user_id: UUID) -> Collection:
    return Collection(user_id, f"{RESERVED}closed-conversations")
