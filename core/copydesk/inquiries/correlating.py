"""Finding the conversation of a client that names no session. Its transcript is the truth."""

import dataclasses
from collections.abc import Mapping, Sequence
from uuid import UUID, uuid4

from copydesk.accounts.actor import Actor
from copydesk.conversations.conversation import Said
from copydesk.conversations.recalling import readable_run
from copydesk.conversations.recording import messages_of
from copydesk.inquiries import keeping
from copydesk.inquiries.branching import marks_after, split_at, take_back, take_back_attempt
from copydesk.inquiries.footing import Footing, Trail, unsaved
from copydesk.inquiries.queueing import require_ended
from copydesk.inquiries.session import IDLE_LIMIT, MEMORY, Mark, Session
from copydesk.inquiries.transcripts import Transcript
from copydesk.runs.run import Run, RunStatus
from copydesk.storage import UnitOfWork
from copydesk.values import now

REPLIES_TRIED = 8
"""The last may be unknown: the user stopped it halfway, or edited it."""


def correlated(uow: UnitOfWork, actor: Actor, transcript: Transcript, upload_ids: Sequence[UUID]) -> Footing:
    point, session = _find(uow, actor, transcript)
    trail = Trail(digest=transcript.digest)
    if point:
        trail = dataclasses.replace(trail, uploads=point.uploads, late_runs=point.late_runs)
    trail = trail.attaching(transcript, upload_ids)
    said, start = trail.said(transcript), transcript.news_start
    footing = Footing(
        instructions=transcript.instructions, history=said[:start], news=said[start:], trail=trail
    )
    if point is None:
        return footing

    latest = keeping.latest_turn(uow, session) if session else None
    previous = uow.runs.get(point.run_id)
    require_ended(previous)
    marks = uow.sessions.marks(session.id) if session else []
    later = marks_after(marks, point)
    if session and latest and latest.finished_at and not later:
        if latest.id != point.run_id and latest.status is not RunStatus.COMPLETED:
            take_back_attempt(uow, session, [*footing.news, *keeping.joined(footing.news)])
        previous = latest
    else:
        kept, rest = split_at(uow, session.conversation_id, point.run_id) if session else ([], [])
        if not (session and take_back(uow, session, later, rest)):
            session = _begin(uow, point, session, previous)
            end = next(
                n for n in reversed(transcript.reply_ends) if transcript.digests[n - 1] == point.digest
            )
            _seed(uow, session, point, kept, said[:end])
            keeping.append(uow, session, keeping.as_imported(said[end:start]))
    history = _with_runs(footing.history, transcript.digests, [*marks, point])
    return dataclasses.replace(
        footing,
        history=_with_late_replies(uow, actor, history, transcript.digests, trail.late_runs),
        session=session,
        previous=previous,
        forsakes_deeds=any(each.has_acted for each in later),
    )


def _find(uow: UnitOfWork, actor: Actor, transcript: Transcript) -> tuple[Mark | None, Session | None]:
    if not (transcript.reply_ends and transcript.news):
        return None, None
    digests = [transcript.digests[end - 1] for end in reversed(transcript.reply_ends[-REPLIES_TRIED:])]
    since = now() - IDLE_LIMIT
    point = uow.sessions.find_mark(actor.id, digests, since)
    session = uow.sessions.get(point.session_id) if point and point.session_id else None
    return (None, None) if session and session.used_at < since else (point, session)


def _begin(uow: UnitOfWork, point: Mark, parent: Session | None, previous: Run | None) -> Session:
    if parent:
        return dataclasses.replace(parent, id=uuid4(), conversation_id=uuid4())
    remembers = previous.turn.uses_memory if previous and previous.turn else True
    session = Session(user_id=point.user_id, is_correlated=True, features={MEMORY: remembers})
    uow.sessions.move_marks([point.run_id], session.id)
    return session


def _seed(uow: UnitOfWork, session: Session, point: Mark, kept: Sequence[Said], sent: Sequence[Said]) -> None:
    """With all up to the marked reply. Of a one-shot's, the run knows more than the client does."""
    if kept:
        keeping.append(uow, session, kept)
        return
    end = max((n + 1 for n, each in enumerate(sent) if each.message.role != "assistant"), default=0)
    start = max((n + 1 for n, each in enumerate(sent[:end]) if each.message.role == "assistant"), default=0)
    keeping.append(uow, session, keeping.as_imported(sent[:start]))
    if end:
        keeping.append(uow, session, keeping.as_opening(sent[start:end], point.run_id))
        keeping.latest_turn(uow, session)


def _with_runs(history: Sequence[Said], digests: Sequence[str], marks: Sequence[Mark]) -> list[Said]:
    """Each known reply with the run that made it. A client may have parted it into several messages."""
    runs, whole = {mark.digest: mark.run_id for mark in marks}, list(history)
    run_id = None
    for number, said in reversed(list(enumerate(history))):
        run_id = runs.get(digests[number], run_id) if said.message.role == "assistant" else None
        if run_id:
            whole[number] = dataclasses.replace(said, run_id=run_id)
    return whole


def _with_late_replies(
    uow: UnitOfWork, actor: Actor, history: Sequence[Said], digests: Sequence[str], late: Mapping[str, str]
) -> list[Said]:
    """A model that did not hear how an approval ended would ask for it again."""
    whole: list[Said] = []
    for said, digest in zip(history, digests, strict=False):
        is_late = digest in late and said.message.role == "assistant"
        run = readable_run(uow, actor, UUID(late[digest])) if is_late else None
        whole += [*map(unsaved, messages_of(uow, run))] if run else [said]
    return whole
