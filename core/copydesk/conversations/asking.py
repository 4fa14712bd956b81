"""Turning a user's question into the next turn of their conversation."""

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass, field
from uuid import UUID, uuid4

from copydesk import schemas
from copydesk.accounts.actor import Actor
from copydesk.agents.access import Place
from copydesk.agents.agent import Agent, OrchestratedConfig
from copydesk.agents.history import mended
from copydesk.agents.service import usable_agent
from copydesk.changesets.changes import SetStatus
from copydesk.conversations.conversation import Attachment, Conversation, Said, title_from
from copydesk.conversations.recalling import Recall, earlier_messages
from copydesk.conversations.recording import record_reply
from copydesk.conversations.service import own_conversation, session_of
from copydesk.conversations.uploads import own_uploads
from copydesk.definitions.definition import Definition
from copydesk.errors import Conflict, InvalidInput, Throttled
from copydesk.inquiries.session import MEMORY
from copydesk.media.blobs import Blobs
from copydesk.plugins.registry import Registry
from copydesk.providers.chat import Message
from copydesk.runs.exposure import going_on
from copydesk.runs.run import TRIAL_PAGES, Event, Run, RunRequest, Turn
from copydesk.runs.turns import begin_turn
from copydesk.storage import UnitOfWork
from copydesk.values import check_json, now

MAX_QUESTION_CHARACTERS = 100_000
MAX_ATTACHMENTS = 10
MAX_TURNS_AT_ONCE = 3
"""For one user."""


@dataclass(frozen=True, kw_only=True)
class Ask:
    agent: str
    text: str
    upload_ids: Sequence[UUID] = ()
    place: Place = field(default_factory=Place)
    about: str = ""
    """What the user has open, such as "the page /hours"."""
    paths: Sequence[str] = ()
    """The open pages, to which a workflow is confined."""

    def __post_init__(self) -> None:
        check_json([self.text, self.agent, self.about, *vars(self.place).values()], "The message")
        if not (self.text.strip() or self.upload_ids):
            raise InvalidInput("Write a message first.")
        if len(self.text) > MAX_QUESTION_CHARACTERS:
            raise InvalidInput(
                f"A message may have {MAX_QUESTION_CHARACTERS:,} characters. Attach the rest as a file."
            )
        if len(self.upload_ids) > MAX_ATTACHMENTS:
            raise InvalidInput(f"A message may have {MAX_ATTACHMENTS} attachments. Remove some.")


def accept(
    uow: UnitOfWork,
    actor: Actor,
    conversation_id: UUID | None,
    ask: Ask,
    window: int | None,
    *,
    registry: Registry,
    blobs: Blobs,
) -> tuple[Conversation, Run]:
    """Without an id, it begins a conversation. One that has a session keeps to what was chosen for that."""
    require_room(uow, actor)
    uploads = own_uploads(uow, actor, list(dict.fromkeys(ask.upload_ids)))
    conversation = (
        own_conversation(uow, actor, conversation_id) if conversation_id else _new(actor, ask, uploads)
    )
    if any(upload.conversation_id not in (None, conversation.id) for upload in uploads):
        raise InvalidInput(
            "An attached file belongs to another conversation. Remove it, and attach it again."
        )
    latest = record_reply(uow, conversation.id)
    if latest and latest.finished_at is None:
        raise Conflict(
            "The agent is waiting for your answer. Give it, or press Stop."
            if latest.waiting
            else "The last reply has not finished. Wait for it, or press Stop."
        )

    question = Said(
        number=0,
        message=Message("user", ask.text),
        run_id=uuid4(),
        upload_ids=tuple(upload.id for upload in uploads),
        about=ask.about,
    )
    recall = Recall(uow, blobs, window)
    history, warnings = earlier_messages(uow, actor, conversation.id)
    messages = recall.messages([*history, question])
    session = session_of(uow, actor.id, conversation_id)
    turn = Turn(
        messages=mended([_situation(uow, ask, latest), *messages]),
        uses_memory=session is None or session.features[MEMORY],
    )
    turn = going_on(uow, turn, latest, [*history, question])
    request = RunRequest(
        agent=ask.agent,
        prompt=ask.text.strip() or "See the attachment.",
        profile=str(session.profile_id) if session and session.profile_id else None,
        **vars(ask.place),
    )
    request = confined(request, usable_agent(uow, actor, ask.agent, ask.place, registry), ask.paths, registry)
    run = begin_turn(
        uow, actor, request, turn, registry, thread=open_thread(uow, latest) or str(conversation.id)
    )

    question = dataclasses.replace(question, number=_next_number(uow, conversation, question), run_id=run.id)
    uow.conversations.save(dataclasses.replace(conversation, updated_at=now()))
    uow.conversations.put_messages(conversation.id, [question])
    uow.uploads.attach(question.upload_ids, conversation.id)
    uow.runs.add_events(run.id, [Event("warning", {"message": each}) for each in warnings + recall.warnings])
    return conversation, run


def require_room(uow: UnitOfWork, actor: Actor) -> None:
    uow.accounts.user_known_as(actor.id)  # A lock, or two requests could both take the last place.
    if uow.conversations.turns_under_way(actor.id, now()) >= MAX_TURNS_AT_ONCE:
        raise Throttled(
            f"{MAX_TURNS_AT_ONCE} of your questions are being answered. Wait for one, or stop it.", 5
        )


def confined(
    request: RunRequest, agent: Definition[Agent], paths: Sequence[str], registry: Registry
) -> RunRequest:
    """Left to itself a workflow takes the whole site, and nobody in a chat has seen what that would cost."""
    if not isinstance(config := agent.body.config, OrchestratedConfig):
        return request
    workflow = registry.workflows.get((config.workflow_id or "").casefold())
    if workflow and workflow.inputs:
        try:
            schemas.load(workflow.inputs, {}, "The inputs")
        except InvalidInput as error:
            raise InvalidInput(f"{agent.name} needs its form filled in. Run it as a bulk job.") from error
    return dataclasses.replace(request, paths=list(paths), limit=TRIAL_PAGES)


def open_thread(uow: UnitOfWork, previous: Run | None) -> UUID | None:
    """That of the previous turn, if the change set that it left is still pending.

    One that was opened later is not this conversation's: it belongs to another that went on from there.
    """
    pending = uow.change_sets.pending_of(previous.conversation_id) if previous else None
    is_left = pending and previous and previous.finished_at and pending.created_at <= previous.finished_at
    return pending.conversation_id if pending and is_left else None


def news_of_edits(uow: UnitOfWork, previous: Run | None) -> list[str]:
    set_id = previous.change_set_id if previous else None
    proposed = uow.change_sets.summary(set_id, None) if set_id else None
    if proposed and proposed.status is not SetStatus.PENDING:
        return [f"The edits of your last reply have since been {proposed.status}."]
    return []


def _new(actor: Actor, ask: Ask, uploads: Sequence[Attachment]) -> Conversation:
    title = title_from(ask.text.strip() or uploads[0].file.name)
    return Conversation(user_id=actor.id, title=title, surface_id=ask.place.surface_id)


def _next_number(uow: UnitOfWork, conversation: Conversation, question: Said) -> int:
    """A question that got no answer gives its place up when it is asked again."""
    previous = uow.conversations.questions(conversation.id, 1)
    if not previous:
        return 1
    last = uow.conversations.messages(conversation.id, previous[0].number)[-1]
    return last.number + ((last.message, last.upload_ids) != (question.message, question.upload_ids))


def _situation(uow: UnitOfWork, ask: Ask, latest: Run | None) -> Message:
    facts = [f"The user has {ask.about} open."] if ask.about else []
    return Message("system", " ".join([*facts, *news_of_edits(uow, latest)]))
