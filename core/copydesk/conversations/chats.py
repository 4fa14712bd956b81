"""Turns of kept conversations. Each runs on a thread of its own, so it goes on when its client leaves."""

import contextlib
import logging
import threading
from collections.abc import Iterator
from uuid import UUID

from copydesk.accounts.actor import Actor
from copydesk.agents.access import Place
from copydesk.agents.service import usable_agent
from copydesk.conversations.asking import Ask, accept, require_room
from copydesk.conversations.conversation import Conversation, Said
from copydesk.conversations.recording import record_reply
from copydesk.conversations.replies import Reply
from copydesk.conversations.service import own_conversation, session_of
from copydesk.errors import Conflict, CopydeskError, Throttled
from copydesk.media.blobs import Blobs
from copydesk.plugins.registry import Registry
from copydesk.providers.choosing import profile_for_run
from copydesk.providers.link import Models
from copydesk.runs.journal import Audience
from copydesk.runs.run import Event, Run, RunStatus
from copydesk.runs.service import Runs
from copydesk.runs.transitions import transition
from copydesk.runs.turns import Turns, answer_turn
from copydesk.runs.worker import DRAIN_SECONDS
from copydesk.storage import Database, UnitOfWork

MAX_TURNS_IN_A_PROCESS = 200
SHUT_DOWN = "The server was shut down during this reply."

log = logging.getLogger(__name__)


class Chats:
    """Answering, stopping, following and asking again all mean a conversation's latest turn."""

    def __init__(
        self, database: Database, registry: Registry, blobs: Blobs, models: Models, turns: Turns, runs: Runs
    ) -> None:
        self._database = database
        self._registry = registry
        self._blobs = blobs
        self._models = models
        self._turns = turns
        self._runs = runs
        self._under_way: dict[threading.Thread, tuple[Run, Audience]] = {}

    def ask(self, actor: Actor, conversation_id: UUID | None, ask: Ask) -> Conversation:
        """Return as soon as the turn is accepted. Without an id, it begins a conversation."""
        self._require_thread()
        window = self._window(actor, conversation_id, ask)
        with self._database.write() as uow:
            conversation, run = accept(
                uow, actor, conversation_id, ask, window, registry=self._registry, blobs=self._blobs
            )
        self._start(conversation.id, run)
        return conversation

    def ask_again(self, actor: Actor, conversation_id: UUID) -> None:
        with self._database.read() as uow:
            question, run = _latest(uow, actor, conversation_id)
        if run.status not in (RunStatus.FAILED, RunStatus.CANCELLED):
            raise Conflict("Only a reply that failed or was stopped can be asked for again.")
        request = run.request
        ask = Ask(
            agent=str(run.agent_id),
            text=question.message.text,
            upload_ids=question.upload_ids,
            place=Place(
                surface_id=request.surface_id, section=request.section, entity_type=request.entity_type
            ),
            about=question.about,
            paths=request.paths,
        )
        self.ask(actor, conversation_id, ask)

    def answer(self, actor: Actor, conversation_id: UUID, name: str, answer: str) -> None:
        """Answer the question of this name, which may be a request for approval."""
        self._require_thread()
        with self._database.write() as uow:
            require_room(uow, actor)
            run = answer_turn(uow, actor, _latest(uow, actor, conversation_id)[1].id, answer, name)
        self._start(conversation_id, run)

    def stop(self, actor: Actor, conversation_id: UUID) -> None:
        """Whichever process carries the turn out notices within a moment."""
        with self._database.write() as uow:
            _, run = _latest(uow, actor, conversation_id)
            if run.finished_at is None:
                transition(uow, run, RunStatus.CANCELLED)
                record_reply(uow, conversation_id)

    def follow(self, actor: Actor, conversation_id: UUID) -> Iterator[Reply]:
        """The reply from its beginning, about ten times a second, until the turn ends or waits."""
        with self._database.read() as uow:
            _, run = _latest(uow, actor, conversation_id)
        batches = self._runs.follow(actor, run.id)

        def growing() -> Iterator[Reply]:
            reply = Reply()
            for events in batches:
                reply.take(events)
                yield reply

        return growing()

    def close(self) -> None:
        under_way = dict(self._under_way)
        for run, audience in under_way.values():
            with self._database.write() as uow:
                if (latest := uow.runs.get(run.id)) and latest.status.is_under_way:
                    uow.runs.add_events(run.id, [Event("warning", {"message": SHUT_DOWN})])
            audience.cancellation.request()
        for thread in under_way:
            thread.join(DRAIN_SECONDS)

    def _require_thread(self) -> None:
        if len(self._under_way) >= MAX_TURNS_IN_A_PROCESS:
            raise Throttled("The server is answering all the questions that it can. Try again shortly.", 5)

    def _window(self, actor: Actor, conversation_id: UUID | None, ask: Ask) -> int | None:
        with self._database.read() as uow:
            agent = usable_agent(uow, actor, ask.agent, ask.place, self._registry)
            session = session_of(uow, actor.id, conversation_id)
            profile = profile_for_run(uow, actor, agent.body, session.profile_id if session else None)
        with contextlib.suppress(CopydeskError):  # The turn reports it, if it needs a model at all.
            link = self._models.link(profile.id if profile else None)
            return link.model.window or link.settings.context_window
        return None

    def _start(self, conversation_id: UUID, run: Run) -> None:
        audience = Audience()

        def carry_out() -> None:
            try:
                self._turns.carry_out(run, audience)
                with self._database.write() as uow:
                    if uow.conversations.get(conversation_id):
                        record_reply(uow, conversation_id)
            except Exception:
                log.exception("The turn %s could not be recorded.", run.id)
            finally:
                del self._under_way[thread]

        thread = threading.Thread(target=carry_out, name="turn", daemon=True)
        self._under_way[thread] = run, audience
        thread.start()


def _latest(uow: UnitOfWork, actor: Actor, conversation_id: UUID) -> tuple[Said, Run]:
    for question in uow.conversations.questions(own_conversation(uow, actor, conversation_id).id, 1):
        if run := uow.runs.get(question.run_id):
            return question, run
    raise Conflict("Nothing has been asked in this conversation.")
