"""Accepting an inquiry, and answering it on the caller's thread."""

import dataclasses
from collections.abc import Callable
from dataclasses import dataclass
from uuid import UUID

from copydesk.accounts.actor import Actor
from copydesk.agents.access import Place
from copydesk.agents.agent import AGENT, StandardConfig
from copydesk.agents.history import last_question, mended
from copydesk.agents.service import usable_agent
from copydesk.cancellation import Cancellation
from copydesk.changesets.changes import SetStatus
from copydesk.conversations.asking import confined
from copydesk.conversations.conversation import Attachment
from copydesk.inquiries.inquiry import Answer, Inquiry
from copydesk.inquiries.telling import Links, Telling
from copydesk.plugins.registry import Registry
from copydesk.runs.admission import Subject
from copydesk.runs.journal import Audience
from copydesk.runs.run import Run, RunRequest
from copydesk.runs.turns import Turns, begin_turn
from copydesk.storage import Database


@dataclass(frozen=True, kw_only=True)
class Accepted:
    """An inquiry that has become a run. Whoever has it must have it answered."""

    run: Run
    is_structured: bool
    """Whether the answer's text is JSON and nothing else."""
    session_id: str | None = None


class Inquiries:
    def __init__(self, database: Database, registry: Registry, turns: Turns) -> None:
        self._database = database
        self._registry = registry
        self._turns = turns

    def accept(self, actor: Actor, inquiry: Inquiry) -> Accepted:
        turn = dataclasses.replace(inquiry.turn, messages=mended(inquiry.turn.messages))
        prompt = last_question(turn.messages).strip() or "See the attachment."
        request = RunRequest(agent=inquiry.agent, prompt=prompt, profile=inquiry.profile)
        with self._database.write() as uow:
            agent = usable_agent(uow, actor, inquiry.agent, Place(), self._registry)
            request = confined(request, agent, (), self._registry)
            subject = Subject.of(AGENT.name, agent, agent.body)
            run = begin_turn(uow, actor, request, turn, self._registry, subject=subject, at_once=True)
        config = agent.body.config
        has_schema = isinstance(config, StandardConfig) and config.output_schema is not None
        return Accepted(run=run, is_structured=has_schema or turn.wishes.schema is not None)

    def answer(
        self,
        accepted: Accepted,
        links: Links,
        cancellation: Cancellation,
        on_text: Callable[[str], None] = lambda text: None,
    ) -> Answer:
        """A failure is not raised: it is in the answer's run."""
        telling = Telling(on_text, is_structured=accepted.is_structured)
        run = self._turns.carry_out(accepted.run, Audience(telling.listen, cancellation))
        set_status = self._set_status(run)
        telling.finish(run, set_status, links)
        return Answer(
            run=run,
            text=telling.text,
            calls=() if run.error else telling.calls,
            files=self._uploads(list(telling.files)) if telling.files else (),
            has_acted=telling.has_acted,
            session_id=accepted.session_id,
            change_set_status=set_status,
            warnings=telling.warnings,
        )

    def _uploads(self, ids: list[UUID]) -> list[Attachment]:
        with self._database.read() as uow:
            found = uow.uploads.by_ids(ids)
        return [found[each] for each in ids if each in found]

    def _set_status(self, run: Run) -> SetStatus | None:
        if run.change_set_id is None:
            return None
        with self._database.read() as uow:
            summary = uow.change_sets.summary(run.change_set_id, None)
        return summary.status if summary else None
