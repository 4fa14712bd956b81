"""Listing, reading, renaming and deleting a user's conversations."""

import dataclasses
from uuid import UUID

from copydesk.accounts.actor import Actor
from copydesk.conversations.conversation import Conversation
from copydesk.conversations.exchanges import Exchange, latest_exchanges
from copydesk.conversations.recording import record_reply
from copydesk.conversations.uploads import Uploads
from copydesk.errors import InvalidInput, NotFound
from copydesk.inquiries.session import Session
from copydesk.runs.run import RunStatus
from copydesk.runs.transitions import transition
from copydesk.storage import Database, UnitOfWork
from copydesk.values import Listing, storable

MAX_TITLE_CHARACTERS = 200


class Conversations:
    """A conversation exists only for its user. Admins are no exception."""

    def __init__(self, database: Database, uploads: Uploads) -> None:
        self._database = database
        self._uploads = uploads

    def listing(self, actor: Actor, text: str = "", skip: int = 0, take: int = 100) -> Listing[Conversation]:
        with self._database.read() as uow:
            return uow.conversations.listing(actor.id, storable(text)[:MAX_TITLE_CHARACTERS], skip, take)

    def get(self, actor: Actor, conversation_id: UUID) -> Conversation:
        with self._database.read() as uow:
            return own_conversation(uow, actor, conversation_id)

    def exchanges(self, actor: Actor, conversation_id: UUID, take: int = 100) -> list[Exchange]:
        """The latest, oldest first."""
        with self._database.read() as uow:
            return latest_exchanges(uow, actor, own_conversation(uow, actor, conversation_id).id, take)

    def rename(self, actor: Actor, conversation_id: UUID, title: str) -> Conversation:
        title = " ".join(storable(title).split())
        if not 0 < len(title) <= MAX_TITLE_CHARACTERS:
            message = f"Give a title of 1 to {MAX_TITLE_CHARACTERS} characters."
            raise InvalidInput(message, errors={"title": [message]})
        with self._database.write() as uow:
            conversation = dataclasses.replace(own_conversation(uow, actor, conversation_id), title=title)
            uow.conversations.save(conversation)
        return conversation

    def delete(self, actor: Actor, conversation_id: UUID) -> None:
        """With its uploads. An unfinished turn is stopped. What it has proposed still waits for review."""
        with self._database.write() as uow:
            own_conversation(uow, actor, conversation_id)
            if (run := record_reply(uow, conversation_id)) and run.finished_at is None:
                transition(uow, run, RunStatus.CANCELLED)
                record_reply(uow, conversation_id)
            uow.conversations.remove(conversation_id)
        self._uploads.tidy()


def session_of(uow: UnitOfWork, user_id: UUID, conversation_id: UUID | None) -> Session | None:
    found = uow.sessions.by_conversation(user_id, [conversation_id]) if conversation_id else {}
    return next(map(uow.sessions.get, found.values()), None)


def own_conversation(uow: UnitOfWork, actor: Actor, conversation_id: UUID) -> Conversation:
    conversation = uow.conversations.get(conversation_id)
    if conversation is None or conversation.user_id != actor.id:
        raise NotFound("You have no such conversation. It may have been deleted.")
    return conversation
