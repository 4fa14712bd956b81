"""Watching what is going on, and stepping in."""

import dataclasses
from collections.abc import Callable
from datetime import datetime, timedelta
from uuid import UUID

from copydesk.accounts.actor import Actor, Right
from copydesk.activity import presence
from copydesk.activity.occupation import Occupation, Talk
from copydesk.activity.tracing import Trace
from copydesk.conversations.asking import Ask
from copydesk.conversations.chats import Chats
from copydesk.conversations.conversation import Conversation
from copydesk.conversations.exchanges import Exchange, latest_exchanges
from copydesk.conversations.replies import Text
from copydesk.conversations.service import own_conversation, session_of
from copydesk.inquiries.session import Session
from copydesk.inquiries.sessions import Sessions
from copydesk.runs.answers import oversees, sees
from copydesk.runs.run import RunStatus
from copydesk.runs.service import Runs
from copydesk.storage import Database, UnitOfWork
from copydesk.values import now

MAX_RUNS = 200
LINGERING = timedelta(seconds=4)
"""How long a run is still shown after its end, or a quick one would never be."""


class Activity:
    """A user sees their own conversations and runs. An admin also sees other people's turns, as runs."""

    def __init__(
        self, database: Database, chats: Chats, runs: Runs, sessions: Sessions, actor: Callable[[], Actor]
    ) -> None:
        self._database = database
        self._chats = chats
        self._runs = runs
        self._sessions = sessions
        self._actor = actor
        self._traces: dict[UUID, Trace] = {}
        self._turns: dict[tuple[UUID, datetime], UUID] = {}

    def look(self) -> list[Occupation]:
        """Each subagent follows its parent. Only what has changed since the last look is read again."""
        actor = self._actor()
        actor.require_scope("chat")
        with self._database.read() as uow:
            conversations = self._latest_turns(uow, actor)
            pulses = uow.runs.pulses(None if oversees(actor) else actor.id, now() - LINGERING, MAX_RUNS)
            leaving = [key for key, trace in self._traces.items() if _is_shown(trace)]
            wanted = dict.fromkeys([*conversations, *leaving, *pulses])
            traces = (self._trace(uow, run_id, pulses.get(run_id)) for run_id in wanted)
            placed = {*conversations, *pulses}  # One that has no place and has not ended was crowded out.
            self._traces = {t.run.id: t for t in traces if t and (t.run.id in placed or t.run.finished_at)}
        seen = []
        for run_id, trace in self._traces.items():
            if not sees(actor, trace.run):
                continue
            if conversation := conversations.get(run_id):
                own, *helpers = trace.occupations(conversation.id)
                seen += [dataclasses.replace(own, title=conversation.title), *helpers]
            elif _is_shown(trace):
                seen += trace.occupations()
        return seen

    def talk(self, conversation_id: UUID, take: int) -> list[Talk]:
        """The latest turns of one of the user's own, oldest first."""
        actor = self._actor()
        actor.require_scope("chat")
        with self._database.read() as uow:
            conversation = own_conversation(uow, actor, conversation_id)
            return list(map(_talk, latest_exchanges(uow, actor, conversation.id, take)))

    def say(self, conversation_id: UUID | None, agent: str, text: str) -> UUID:
        """Begin a turn, and return its conversation's id. Without one it begins a session too."""
        actor = self._actor()
        conversation = self._chats.ask(actor, conversation_id, Ask(agent=agent, text=text))
        with self._database.write() as uow:
            if conversation_id is None:
                uow.sessions.save(Session(user_id=actor.id, conversation_id=conversation.id))
            elif session := session_of(uow, actor.id, conversation.id):
                uow.sessions.save(dataclasses.replace(session, used_at=now()))
        return conversation.id

    def stop(self, run_id: UUID) -> None:
        self._actor().require_scope("chat")
        self._runs.cancel(self._actor(), run_id)

    def close(self, conversation_id: UUID) -> None:
        """Stop its turn and end its session. Its messages stay, and what it proposed still waits."""
        actor = self._actor()
        actor.require(Right.RUN)
        self._chats.stop(actor, conversation_id)
        with self._database.write() as uow:
            conversation = own_conversation(uow, actor, conversation_id)
            session = session_of(uow, actor.id, conversation.id)
            presence.put_away(uow, conversation)
        if session:
            self._sessions.close(actor, session.name)

    def _latest_turns(self, uow: UnitOfWork, actor: Actor) -> dict[UUID, Conversation]:
        """The conversations that are going on, by the id of their latest run."""
        known, self._turns = self._turns, {}
        conversations = {}
        for each in presence.going_on(uow, actor.id):
            key = each.id, each.updated_at
            asked = (
                [known[key]] if key in known else [q.run_id for q in uow.conversations.questions(each.id, 1)]
            )
            for run_id in asked:
                self._turns[key], conversations[run_id] = run_id, each
        return conversations

    def _trace(self, uow: UnitOfWork, run_id: UUID, last_event: int | None) -> Trace | None:
        if trace := self._traces.get(run_id):
            if last_event is not None or trace.run.finished_at is None:
                trace.catch_up(uow, last_event)
            return trace
        run = uow.runs.get(run_id)
        return Trace(uow, run, self._actor().id) if run else None


def _is_shown(trace: Trace) -> bool:
    """On its own. A turn that has ended lives on in its conversation, or has left with it."""
    run = trace.run
    return run.finished_at is None or (now() - run.finished_at < LINGERING and not trace.is_own_turn)


def _talk(exchange: Exchange) -> Talk:
    run = exchange.run
    stopped = "The reply was stopped." if run and run.status is RunStatus.CANCELLED else ""
    return Talk(
        number=exchange.question.number,
        question=exchange.question.message.text,
        reply="\n\n".join(part.text for part in exchange.reply.parts if isinstance(part, Text)),
        failure=run.error.message if run and run.error else stopped,
        change_set_id=str(run.change_set_id) if run and run.change_set_id else None,
    )
