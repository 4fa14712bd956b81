"""Beginning, steering and ending sessions."""

import contextlib
import dataclasses
import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from copydesk.accounts.actor import Actor, Right
from copydesk.agents.agent import AGENT, Agent
from copydesk.conversations.recalling import earlier_messages
from copydesk.errors import InvalidInput
from copydesk.inquiries import keeping
from copydesk.inquiries.session import IDLE_LIMIT, Session, no_session, session_key
from copydesk.inquiries.switching import Choice, Switching, UnknownProfile, history_tokens
from copydesk.storage import Database, UnitOfWork
from copydesk.values import now

MAX_SESSIONS_OF_A_USER = 1000
MAX_MARKS_OF_A_USER = 2000
MAX_FEATURES = 32
_FEATURE = re.compile(r"[a-z][a-z0-9_.-]{0,39}")


@dataclass(frozen=True, kw_only=True)
class SessionChange:
    """It is made whole or not at all, the reset first."""

    resets_history: bool = False
    profile: str | None = None
    """An empty one takes the session's choice back."""
    features: Mapping[str, bool] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class SessionState:
    session: Session
    model: Choice | None
    """What its next turn would use, if there is one that it can."""
    messages: int
    tokens: int


class Sessions:
    """A session exists only for its user. Admins are no exception."""

    def __init__(self, database: Database, switching: Switching) -> None:
        self._database = database
        self._switching = switching

    def create(self, actor: Actor, change: SessionChange | None = None) -> SessionState:
        actor.require(Right.RUN)
        with self._database.write() as uow:
            return self._change(uow, actor, Session(user_id=actor.id), change or SessionChange())

    def state(self, actor: Actor, session_id: str) -> SessionState:
        """Looking does not keep a session alive."""
        with self._database.write() as uow:  # It may have to record a reply that ended elsewhere.
            return self._state(uow, actor, own_session(uow, actor, session_id))

    def change(self, actor: Actor, session_id: str, change: SessionChange) -> SessionState:
        """A reset stops a turn that is under way or waits. Other changes hold from the next turn on."""
        actor.require(Right.RUN)
        with self._database.write() as uow:
            return self._change(uow, actor, own_session(uow, actor, session_id), change)

    def close(self, actor: Actor, session_id: str) -> None:
        with self._database.write() as uow:
            session = own_session(uow, actor, session_id)
            keeping.stop_turn(uow, session)
            _end(uow, session)

    def count(self, actor: Actor) -> int:
        with self._database.read() as uow:
            return uow.sessions.count(actor.id, now() - IDLE_LIMIT)

    def choices(self, actor: Actor) -> tuple[Choice | None, list[Choice]]:
        """The profile that is used unless an agent has its own, and those that the actor may name."""
        with self._database.read() as uow:
            return self._switching.usual(uow, actor, None), self._switching.choices(uow, actor)

    def tidy(self) -> None:
        """End those that are idle or too many. An approval that one waits for can still be given."""
        with self._database.write() as uow:
            uow.sessions.prune_marks(now() - IDLE_LIMIT, MAX_MARKS_OF_A_USER)
            stale = uow.sessions.stale(now() - IDLE_LIMIT, MAX_SESSIONS_OF_A_USER)
        for session_id, used_at in stale.items():
            with self._database.write() as uow:
                session = uow.sessions.get(session_id)
                if session and session.used_at == used_at and not _is_at_work(uow, session):
                    _end(uow, session)

    def _change(self, uow: UnitOfWork, actor: Actor, session: Session, change: SessionChange) -> SessionState:
        if change.resets_history:
            keeping.stop_turn(uow, session)
            uow.sessions.remove_marks(session.id)
            # Whoever turns memory off as they reset means what has been said so far too.
            off = {name: False for name, is_on in change.features.items() if not is_on}
            ended = keeping.end_conversation(uow, _with_features(session, off))
            session = dataclasses.replace(session, conversation_id=ended.conversation_id)
        session = dataclasses.replace(_with_features(session, change.features), used_at=now())
        before = state = self._state(uow, actor, session)
        if change.profile is not None:
            agent = _latest_agent(uow, session)
            chosen = self._switching.named(uow, actor, change.profile, agent).id if change.profile else None
            state = self._state(uow, actor, dataclasses.replace(session, profile_id=chosen))
            if state.model and state.model != before.model:
                state.model.require_room(state.tokens)
        uow.sessions.save(state.session)
        return state

    def _state(self, uow: UnitOfWork, actor: Actor, session: Session) -> SessionState:
        agent, model = _latest_agent(uow, session), None
        with contextlib.suppress(UnknownProfile):
            chosen = self._switching.of_session(uow, actor, session, agent)
            model = chosen or self._switching.usual(uow, actor, agent)
        history, _ = earlier_messages(uow, actor, session.conversation_id)
        tokens = history_tokens(session.instructions, history) if history else 0
        return SessionState(session=session, model=model, messages=len(history), tokens=tokens)


def own_session(uow: UnitOfWork, actor: Actor, session_id: str) -> Session:
    session = uow.sessions.get(session_key(session_id))
    if session is None or session.user_id != actor.id:
        raise no_session(session_id)
    if session.used_at < now() - IDLE_LIMIT and not _is_at_work(uow, session):
        raise no_session(session_id)
    return session


def _latest_agent(uow: UnitOfWork, session: Session) -> Agent | None:
    latest = keeping.latest_turn(uow, session)
    record = uow.definitions.by_id(latest.agent_id) if latest else None
    return AGENT.definition(record).body if record else None


def _is_at_work(uow: UnitOfWork, session: Session) -> bool:
    latest = keeping.latest_turn(uow, session)
    return latest is not None and latest.status.is_under_way


def _end(uow: UnitOfWork, session: Session) -> None:
    keeping.end_conversation(uow, session)
    uow.sessions.remove_marks(session.id)
    uow.sessions.remove(session.id)


def _with_features(session: Session, changes: Mapping[str, bool]) -> Session:
    features = {**session.features, **changes}
    if len(features) > MAX_FEATURES or not all(map(_FEATURE.fullmatch, features)):
        fault = (
            f"A session may have {MAX_FEATURES}. Name each with up to 40 small letters, digits and _.-,"
            " beginning with a letter."
        )
        raise InvalidInput(f"features: {fault}", errors={"features": [fault]})
    return dataclasses.replace(session, features=features)
