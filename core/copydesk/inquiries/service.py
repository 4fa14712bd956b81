"""Accepting an inquiry, and answering it on the caller's thread."""

import contextlib
import dataclasses
import functools
from collections.abc import Callable
from uuid import UUID

from copydesk.accounts.actor import Actor
from copydesk.cancellation import Cancellation
from copydesk.changesets.changes import SetStatus
from copydesk.conversations.conversation import Attachment
from copydesk.errors import CopydeskError
from copydesk.inquiries import keeping
from copydesk.inquiries.accepting import Accepted, Reception
from copydesk.inquiries.inquiry import Answer, Inquiry
from copydesk.inquiries.queueing import in_turn
from copydesk.inquiries.session import Session
from copydesk.inquiries.sessions import Sessions
from copydesk.inquiries.switching import Switching
from copydesk.inquiries.telling import Links, Telling
from copydesk.media.blobs import Blobs
from copydesk.plugins.registry import Registry
from copydesk.providers.chat import Message
from copydesk.providers.link import Models
from copydesk.runs.journal import Audience
from copydesk.runs.run import Event, Run, RunStatus
from copydesk.runs.turns import Turns
from copydesk.storage import Database, UnitOfWork
from copydesk.values import now

__all__ = ["Accepted", "Inquiries"]


class Inquiries:
    def __init__(
        self, database: Database, registry: Registry, blobs: Blobs, models: Models, turns: Turns
    ) -> None:
        switching = Switching(models)
        self.sessions = Sessions(database, switching)
        self._reception = Reception(registry, blobs, switching)
        self._database = database
        self._turns = turns

    def accept(self, actor: Actor, inquiry: Inquiry) -> Accepted:
        """In a session that is in the middle of a turn, it waits a while for that to end."""
        return in_turn(self._database, functools.partial(self._reception.accept, actor, inquiry))

    def answer(
        self,
        accepted: Accepted,
        links: Links | None,
        cancellation: Cancellation,
        on_text: Callable[[str], None] = lambda text: None,
        on_event: Callable[[Event], None] | None = None,
    ) -> Answer:
        """A failure is not raised: it is in the answer's run."""
        telling = Telling(on_text, is_structured=accepted.is_structured)
        set_status: SetStatus | None = None

        def listen(event: Event) -> None:
            telling.listen(event)
            if on_event and event.type != "text":
                on_event(event)

        def as_told(run: Run) -> Run:
            is_carried = accepted.change_set_id and not run.change_set_id
            return dataclasses.replace(run, change_set_id=accepted.change_set_id) if is_carried else run

        def mark_reply(uow: UnitOfWork, run: Run) -> None:
            nonlocal set_status
            set_status = _set_status(uow, as_told(run))
            if _has_reply(run):
                text = "".join([telling.text, *telling.closing(as_told(run), set_status, links)])
                reply = Message("assistant", text, tool_calls=() if run.error else tuple(telling.calls))
                mark = accepted.trail.mark(run, reply, accepted.session, has_acted=telling.has_acted)
                uow.sessions.add_mark(mark)

        run = as_told(self._turns.carry_out(accepted.run, Audience(listen, cancellation, mark_reply)))
        if run.change_set_id and set_status is None:  # Another process ended it.
            with self._database.read() as uow:
                set_status = _set_status(uow, run)
        telling.finish(run, set_status, links)
        if accepted.session:
            self._record(accepted.session)
        return Answer(
            run=run,
            text=telling.text,
            calls=() if run.error else telling.calls,
            files=self._uploads(list(telling.files)) if telling.files else (),
            has_acted=telling.has_acted,
            retry_after=telling.retry_after,
            session_id=accepted.session_id,
            change_set_status=set_status,
            warnings=[*accepted.warnings, *telling.warnings],
        )

    def _uploads(self, ids: list[UUID]) -> list[Attachment]:
        with self._database.read() as uow:
            found = uow.uploads.by_ids(ids)
        return [found[each] for each in ids if each in found]

    def _record(self, session: Session) -> None:
        """If this fails, whoever uses the session next makes up for it."""
        with contextlib.suppress(CopydeskError), self._database.write() as uow:
            if current := uow.sessions.get(session.id):
                keeping.latest_turn(uow, current)
                uow.sessions.save(dataclasses.replace(current, used_at=now()))


def _set_status(uow: UnitOfWork, run: Run) -> SetStatus | None:
    summary = uow.change_sets.summary(run.change_set_id, None) if run.change_set_id else None
    return summary.status if summary else None


def _has_reply(run: Run) -> bool:
    """Whether its client is given one, rather than an error."""
    is_cut_off = run.error is not None and run.error.code == "truncated"
    return is_cut_off or run.status in (RunStatus.COMPLETED, RunStatus.WAITING)
