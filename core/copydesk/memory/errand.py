"""Finding the conversations that have ended, and having each noted in a run of its user."""

import contextlib
import dataclasses
import time
from collections.abc import Callable
from datetime import timedelta
from uuid import UUID

from copydesk.accounts.actor import Actor
from copydesk.agents.access import decide_user
from copydesk.agents.agent import Agent
from copydesk.cancellation import Cancellation
from copydesk.definitions.belonging import built_in_id
from copydesk.errors import CopydeskError
from copydesk.inquiries.keeping import ENDED_CONVERSATIONS
from copydesk.memory.memory import NOTING, Bookmark
from copydesk.memory.statements import Passage, next_passage
from copydesk.plugins.registry import Registry
from copydesk.providers.link import chat_profile
from copydesk.runs.admission import Subject
from copydesk.runs.journal import Audience
from copydesk.runs.run import Feature, Run, RunRequest, Turn
from copydesk.runs.turns import Turns, begin_turn
from copydesk.storage import Database, UnitOfWork
from copydesk.values import now

IDLE = timedelta(hours=1)
STALE = timedelta(days=30)
DELAYS = (timedelta(minutes=5), timedelta(hours=1), timedelta(days=1), timedelta(minutes=5))
"""From each attempt to the next. After the last, the passage is passed over."""
MAX_PUT_OFF_SECONDS = 60
_BATCH = 200
_LASTING_FAULTS = ("blocked", "filtered", "too_long", "truncated", "invalid", "no_json", "empty")
_FEATURE = Feature(type=NOTING, id=built_in_id(NOTING, NOTING), alias=NOTING, version=0)


class Noter:
    def __init__(self, database: Database, registry: Registry, turns: Turns) -> None:
        self._database = database
        self._registry = registry
        self._turns = turns
        self._worked_at = time.monotonic()

    def catch_up(self, stopping: Cancellation, is_quiet: Callable[[], bool] = lambda: True) -> None:
        """It gives way to requests, but a server that is never quiet still notes one passage a minute."""
        if not self._may_work(is_quiet):
            return
        self._mark_ended()
        with self._database.read() as uow:
            bookmark = uow.memories.next_due(now())
        if bookmark is None or (lock := self._database.try_lock(NOTING)) is None:
            self._worked_at = time.monotonic()
            return
        try:
            while self._may_work(is_quiet) and lock.is_held() and self._take_next(stopping):
                stopping.check()
        finally:
            lock.release()

    def _may_work(self, is_quiet: Callable[[], bool]) -> bool:
        return is_quiet() or time.monotonic() - self._worked_at > MAX_PUT_OFF_SECONDS

    def _mark_ended(self) -> None:
        with self._database.read() as uow:
            rows = dict(list(uow.outbox.waiting(ENDED_CONVERSATIONS).items())[:_BATCH])
            idle = uow.memories.idle(now() - STALE, now() - IDLE, _BATCH)
        if not (rows or idle):
            return
        with self._database.write() as uow:
            for each in sorted({*idle, *(UUID(row["conversationId"]) for row in rows.values())}):
                if conversation := uow.conversations.get(each):
                    number = old.number if (old := uow.memories.bookmark(each)) else 0
                    uow.memories.save_bookmark(
                        Bookmark(
                            conversation_id=each,
                            number=number,
                            ended_at=conversation.updated_at,
                            due_at=now(),
                        )
                    )
            for number in rows:
                uow.outbox.remove(number)

    def _take_next(self, stopping: Cancellation) -> bool:
        with self._database.write() as uow:
            if (bookmark := uow.memories.next_due(now())) is None:
                return False
            begun = self._begin(uow, bookmark)
        if begun is None:
            return True
        run, passage = begun
        own = Cancellation()  # Cancelling this run by its id must not stop the worker.
        with stopping.interrupting(own.request):
            run = self._turns.carry_out(run, Audience(cancellation=own))
        self._worked_at = time.monotonic()
        is_hopeless = run.error is not None and run.error.code in _LASTING_FAULTS
        with self._database.write() as uow:
            bookmark = uow.memories.bookmark(run.conversation_id)
            if bookmark and (is_hopeless or bookmark.number >= passage.last_number):
                _go_on_after(uow, bookmark, passage)
        return True

    def _begin(self, uow: UnitOfWork, bookmark: Bookmark) -> tuple[Run, Passage] | None:
        conversation = uow.conversations.get(bookmark.conversation_id)
        user = uow.accounts.user(conversation.user_id) if conversation else None
        if user is None:
            return None  # The bookmark has gone with them.
        passage = next_passage(uow, Actor(user), bookmark)
        if passage is None:
            uow.memories.save_bookmark(dataclasses.replace(bookmark, due_at=None))
            return None
        if bookmark.attempts < len(DELAYS) and (run := self._admit(uow, Actor(user), passage)):
            # Put off before the model is called, so that a crash counts as an attempt too.
            later = now() + DELAYS[bookmark.attempts]
            uow.memories.save_bookmark(
                dataclasses.replace(bookmark, due_at=later, attempts=bookmark.attempts + 1)
            )
            run = dataclasses.replace(run, conversation_id=bookmark.conversation_id)
            uow.runs.save(run)
            return run, passage
        _go_on_after(uow, bookmark, passage)
        return None

    def _admit(self, uow: UnitOfWork, actor: Actor, passage: Passage) -> Run | None:
        """On the model that heard the words, with the same protections. None if that cannot be."""
        heard = passage.agent
        agent = Agent(profile_id=heard.profile_id, guardrail_ids=heard.guardrail_ids, open_to_members=True)
        request = RunRequest(
            agent=NOTING, prompt="Note what lasts from a conversation.", profile=passage.run.request.profile
        )
        with contextlib.suppress(CopydeskError):  # Such as a personal profile that has been deleted.
            if decide_user(heard, actor).allowed and (request.profile or chat_profile(uow, heard.profile_id)):
                turn, subject = Turn(uses_tools=False), Subject(_FEATURE, "Memory", agent)
                return begin_turn(uow, actor, request, turn, self._registry, subject=subject)
        return None


def _go_on_after(uow: UnitOfWork, bookmark: Bookmark, passage: Passage) -> None:
    number = max(bookmark.number, passage.last_number)
    uow.memories.save_bookmark(dataclasses.replace(bookmark, number=number, due_at=now(), attempts=0))
