"""Going on with a session that the client names. Its history is the truth."""

import dataclasses
from collections.abc import Sequence
from uuid import UUID

from copydesk.accounts.actor import Actor
from copydesk.conversations.conversation import Said
from copydesk.conversations.recalling import earlier_messages
from copydesk.errors import InvalidInput
from copydesk.inquiries import keeping
from copydesk.inquiries.branching import marks_after, split_at, take_back, take_back_attempt
from copydesk.inquiries.footing import Footing, Trail
from copydesk.inquiries.queueing import require_ended
from copydesk.inquiries.session import Mark, Session
from copydesk.inquiries.transcripts import Transcript, extended
from copydesk.runs.run import RunStatus
from copydesk.storage import UnitOfWork


def continued(
    uow: UnitOfWork, actor: Actor, session: Session, transcript: Transcript, upload_ids: Sequence[UUID]
) -> Footing:
    start, previous = transcript.news_start, keeping.latest_turn(uow, session)
    require_ended(previous)
    marks = uow.sessions.marks(session.id) if previous else []
    point = next((m for m in reversed(marks) if start and m.digest == transcript.digests[start - 1]), None)
    later = marks_after(marks, point) if point else []

    trail = Trail(digest=transcript.digest)
    if last := point or (marks[-1] if marks else None):
        digest = transcript.digest if start else extended(last.digest, transcript.news)
        trail = Trail(digest=digest, uploads=last.uploads, late_runs=last.late_runs)
    said = Trail(digest="").attaching(transcript, upload_ids).said(transcript)
    news = said[start:]
    if news and upload_ids and not any(each.upload_ids for each in news):  # That message is history by now.
        news[-1] = dataclasses.replace(news[-1], upload_ids=tuple(upload_ids))

    if previous is None:
        uow.sessions.remove_marks(session.id)
        keeping.append(uow, session, keeping.as_imported(said[:start]))
    elif point and later:
        session, previous = _rewound(uow, session, point, later), uow.runs.get(point.run_id)
    elif previous.status is not RunStatus.COMPLETED and previous.id not in {each.run_id for each in marks}:
        take_back_attempt(uow, session, [*news, *keeping.joined(news)])
    history, warnings = earlier_messages(uow, actor, session.conversation_id)
    _require_news(history, news)
    return Footing(
        instructions=transcript.instructions or session.instructions,
        history=history,
        news=news,
        trail=trail.attaching(transcript, upload_ids),
        session=session,
        previous=previous,
        forsakes_deeds=any(each.has_acted for each in later),
        warnings=warnings,
    )


def _rewound(uow: UnitOfWork, session: Session, point: Mark, later: Sequence[Mark]) -> Session:
    kept, rest = split_at(uow, session.conversation_id, point.run_id)
    if not take_back(uow, session, later, rest):
        uow.sessions.move_marks([each.run_id for each in later], None)
        session = keeping.end_conversation(uow, session)
        keeping.append(uow, session, kept)
    return session


def _require_news(history: Sequence[Said], news: Sequence[Said]) -> None:
    open_calls: set[str | None] = set()
    for message in (each.message for each in history):
        open_calls = (open_calls | {call.id for call in message.tool_calls}) - {message.tool_call_id}
    asked = (each for each in news if each.message.role == "user")
    has_question = any(each.message.text.strip() or each.message.images or each.upload_ids for each in asked)
    if not (has_question or any(each.message.tool_call_id in open_calls for each in news)):
        fault = "End with a message from the user, or with the result of a call that has none yet."
        raise InvalidInput(f"messages: {fault}", errors={"messages": [fault]})
