"""Each person's session, kept so that it outlasts a restart. Nearly all of it blocks."""

import contextlib
import dataclasses
import json
import threading
import time
from collections.abc import Mapping
from dataclasses import dataclass
from uuid import UUID

from copydesk import Cancellation, ChannelContext, Forbidden, NotFound, Reply, from_json, to_json
from copydesk_plugins.telegram import wording
from copydesk_plugins.telegram.door import Person
from copydesk_plugins.telegram.settings import TelegramSettings

KEPT_SECONDS = 7 * 24 * 60 * 60
_NAME = "conversations"


@dataclass(frozen=True, kw_only=True)
class Conversation:
    person: Person
    user: str
    """As their entry named it when the session began."""
    session_id: str
    used_at: float
    awaited: UUID | None = None
    """A run that waits for the backoffice, and whose end they have yet to hear."""


class Conversations:
    """Threads may use it side by side, each for another person."""

    def __init__(self, context: ChannelContext[TelegramSettings]) -> None:
        self._context = context
        self._in_turn = threading.Lock()
        kept = (from_json(Conversation, each) for each in json.loads(context.recall(_NAME) or "[]"))
        self._all: Mapping[int, Conversation] = {each.person.id: each for each in kept}

    def waiting(self) -> list[Person]:
        """It does not block, nor does `is_waiting`."""
        return [each.person for each in self._all.values() if each.awaited]

    def is_waiting(self, person: Person) -> bool:
        return bool((known := self._all.get(person.id)) and known.awaited)

    def ask(
        self, person: Person, user: str, text: str, files: Mapping[str, bytes], cancellation: Cancellation
    ) -> list[Reply | str]:
        """What to send them, in order."""
        caller = self._context.caller(user)

        def turn(session_id: str) -> Reply:
            return caller.ask(
                session_id, text, files=files, instructions=wording.INSTRUCTIONS, cancellation=cancellation
            )

        told: list[Reply | str] = []
        known = self._known(person, user) or self._begin(person, user)
        awaited = known.awaited
        try:
            reply = turn(known.session_id)
        except NotFound as error:
            if error.code != "session_not_found":
                raise
            told.append(wording.EXPIRED)
            known = self._begin(person, user, awaited)
            reply = turn(known.session_id)
        if awaited == reply.run_id:
            awaited = None
        elif rest := self.rest(person, user):  # It was decided just before this turn.
            told.append(rest)
            awaited = None
        awaited = reply.run_id if reply.waits_for else awaited
        self._put(person, dataclasses.replace(known, person=person, used_at=time.time(), awaited=awaited))
        return [*told, reply]

    def rest(self, person: Person, user: str) -> Reply | None:
        """Once, when the awaited run has ended."""
        known = self._known(person, user)
        try:
            if known and known.awaited:
                if reply := self._context.caller(user).rest_of(known.awaited):
                    self.stop_waiting(person)
                return reply
        except (Forbidden, NotFound):
            pass  # The run or the right to it has gone.
        self.stop_waiting(person)
        return None

    def stop_waiting(self, person: Person) -> None:
        if self.is_waiting(person):
            self._put(person, dataclasses.replace(self._all[person.id], awaited=None))

    def stop(self, person: Person, user: str) -> None:
        if known := self._known(person, user):
            self.stop_waiting(person)
            with contextlib.suppress(NotFound):
                self._context.caller(user).stop(known.session_id)

    def end(self, person: Person, user: str) -> None:
        if known := self._known(person, user):
            with contextlib.suppress(NotFound):
                self._context.caller(user).end(known.session_id)
        self._put(person, None)

    def _known(self, person: Person, user: str) -> Conversation | None:
        known = self._all.get(person.id)
        return known if known and known.user == user else None

    def _begin(self, person: Person, user: str, awaited: UUID | None = None) -> Conversation:
        session_id = self._context.caller(user).begin()
        begun = Conversation(
            person=person, user=user, session_id=session_id, used_at=time.time(), awaited=awaited
        )
        self._put(person, begun)
        return begun

    def _put(self, person: Person, conversation: Conversation | None) -> None:
        with self._in_turn:
            every = {**self._all, person.id: conversation}
            oldest = time.time() - KEPT_SECONDS
            self._all = {key: each for key, each in every.items() if each and each.used_at > oldest}
            self._context.keep(_NAME, json.dumps([to_json(each) for each in self._all.values()]))
