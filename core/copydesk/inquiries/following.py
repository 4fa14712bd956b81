"""Going on from a reply that the client names. That outlasts its session, as its conversation does."""

import dataclasses
from collections.abc import Sequence
from uuid import UUID, uuid4

from copydesk.accounts.actor import Actor
from copydesk.conversations.recording import record_reply
from copydesk.errors import NotFound
from copydesk.inquiries import keeping
from copydesk.inquiries.branching import split_at
from copydesk.inquiries.continuing import continued
from copydesk.inquiries.footing import Footing, unsaved
from copydesk.inquiries.inquiry import KeptReply
from copydesk.inquiries.queueing import require_ended
from copydesk.inquiries.session import Session
from copydesk.inquiries.transcripts import Transcript
from copydesk.providers.chat import Message
from copydesk.storage import UnitOfWork


def followed(
    uow: UnitOfWork, actor: Actor, reply: KeptReply, transcript: Transcript, upload_ids: Sequence[UUID]
) -> Footing:
    """If something has followed it already, this goes on in a copy, and both can be followed further."""
    conversation = uow.conversations.get(reply.conversation_id)
    if conversation is None or conversation.user_id != actor.id:
        raise no_reply()
    latest = record_reply(uow, conversation.id)
    kept, rest = split_at(uow, conversation.id, reply.run_id)
    if not kept:
        raise no_reply()
    if not rest:
        require_ended(latest)
    mark = uow.sessions.mark_of(reply.run_id)
    session = uow.sessions.get(mark.session_id) if mark and mark.session_id else None
    session = session or Session(user_id=actor.id, conversation_id=conversation.id, is_correlated=True)
    if rest or session.conversation_id != conversation.id:
        session = dataclasses.replace(session, id=uuid4(), conversation_id=uuid4())
        keeping.append(uow, session, kept)
    between = transcript.messages[: transcript.news_start]
    keeping.append(uow, session, keeping.as_imported([*map(unsaved, between)]))
    news = Transcript([Message("system", transcript.instructions), *transcript.news])
    footing = continued(uow, actor, session, news, upload_ids)
    return dataclasses.replace(footing, previous=uow.runs.get(reply.run_id))


def keeping_lone(uow: UnitOfWork, actor: Actor, footing: Footing) -> Footing:
    """With a session, also if the transcript is not known."""
    if footing.session:
        return footing
    session = Session(user_id=actor.id, is_correlated=True)
    keeping.append(uow, session, keeping.as_imported(footing.history))
    return dataclasses.replace(footing, session=session)


def no_reply() -> NotFound:
    return NotFound(
        "You have no such response, or it was not kept. Send the whole conversation.",
        code="previous_response_not_found",
    )
