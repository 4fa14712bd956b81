"""Turning an inquiry into a run, in one transaction."""

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass
from uuid import UUID

from copydesk.accounts.actor import Actor, Right
from copydesk.agents.access import Place
from copydesk.agents.agent import AGENT, Agent, StandardConfig
from copydesk.agents.history import last_question, mended
from copydesk.agents.service import usable_agent
from copydesk.conversations.asking import confined, news_of_edits, open_thread
from copydesk.conversations.recalling import Recall
from copydesk.conversations.uploads import own_uploads
from copydesk.errors import InvalidInput
from copydesk.inquiries import keeping
from copydesk.inquiries.continuing import continued
from copydesk.inquiries.correlating import correlated
from copydesk.inquiries.following import followed, keeping_lone
from copydesk.inquiries.footing import Footing, Trail
from copydesk.inquiries.inquiry import Inquiry
from copydesk.inquiries.resuming import resumed
from copydesk.inquiries.session import MEMORY, Session
from copydesk.inquiries.sessions import own_session
from copydesk.inquiries.switching import Choice, Switching, history_tokens
from copydesk.inquiries.telling import without_review_link
from copydesk.inquiries.transcripts import Transcript
from copydesk.media.blobs import Blobs
from copydesk.plugins.registry import Registry
from copydesk.providers.chat import Message, Wishes
from copydesk.providers.choosing import profile_for_run
from copydesk.runs.admission import Subject
from copydesk.runs.exposure import going_on
from copydesk.runs.run import Event, Run, RunRequest
from copydesk.runs.turns import begin_turn
from copydesk.storage import UnitOfWork
from copydesk.values import now

FORSAKEN_EDITS = "The change set still holds any edits of the replies that were taken back."


@dataclass(frozen=True, kw_only=True)
class Accepted:
    """An inquiry that has become a run. Whoever has it must have it answered."""

    run: Run
    is_structured: bool
    """Whether the answer's text is JSON and nothing else."""
    trail: Trail
    session: Session | None = None
    change_set_id: UUID | None = None
    """To link to, if the run stages nothing itself. Many clients show only a question's last reply."""
    warnings: Sequence[str] = ()

    @property
    def session_id(self) -> str | None:
        return self.session.name if self.session else None


class Reception:
    def __init__(self, registry: Registry, blobs: Blobs, switching: Switching) -> None:
        self._registry = registry
        self._blobs = blobs
        self._switching = switching

    def accept(self, actor: Actor, inquiry: Inquiry, uow: UnitOfWork) -> Accepted:
        agent = usable_agent(uow, actor, inquiry.agent, Place(), self._registry)
        actor.require(Right.RUN)
        _require_able(agent.body, inquiry.turn.wishes)
        own_uploads(uow, actor, inquiry.upload_ids)
        footing = resumed(uow, actor, _footing(uow, actor, inquiry))
        session, thread = footing.session, open_thread(uow, footing.previous)
        chosen = self._chosen(uow, actor, inquiry, footing, agent.body)
        messages, warnings = self._spelled_out(uow, actor, footing, agent.body, chosen)
        notes = [FORSAKEN_EDITS] if thread and footing.forsakes_deeds else []
        system = [footing.instructions, *news_of_edits(uow, footing.previous), *notes]
        turn = dataclasses.replace(
            inquiry.turn,
            messages=mended(
                [*(Message("system", text) for text in system), *map(without_review_link, messages)]
            ),
            uses_memory=inquiry.turn.uses_memory and (session is None or session.features[MEMORY]),
        )
        turn = going_on(uow, turn, footing.previous, [*footing.history, *footing.news])
        request = RunRequest(
            agent=inquiry.agent,
            prompt=last_question([each.message for each in (*footing.history, *footing.news)]).strip()
            or "See the attachment.",
            profile=str(chosen.id) if chosen else None,
        )
        run = begin_turn(
            uow,
            actor,
            confined(request, agent, (), self._registry),
            turn,
            self._registry,
            thread=thread or "",
            subject=Subject.of(AGENT.name, agent, agent.body),
            at_once=True,
        )
        if session:
            uow.sessions.save(dataclasses.replace(session, instructions=footing.instructions, used_at=now()))
            keeping.append(uow, session, keeping.as_opening(footing.news, run.id))
        if warnings := [*footing.warnings, *dict.fromkeys(warnings), *notes]:
            uow.runs.add_events(run.id, [Event("warning", {"message": each}) for each in warnings])
        config = agent.body.config
        has_schema = isinstance(config, StandardConfig) and config.output_schema is not None
        return Accepted(
            run=run,
            is_structured=has_schema or turn.wishes.schema is not None,
            trail=footing.trail,
            session=session,
            change_set_id=footing.change_set_id,
            warnings=warnings,
        )

    def _chosen(
        self, uow: UnitOfWork, actor: Actor, inquiry: Inquiry, footing: Footing, agent: Agent
    ) -> Choice | None:
        """The profile in place of the usual one. A history that outgrows one already in use is trimmed."""
        session, previous = footing.session, footing.previous
        if not inquiry.profile:
            return self._switching.of_session(uow, actor, session, agent) if session else None
        named = self._switching.named(uow, actor, inquiry.profile, agent)
        usual = profile_for_run(uow, actor, agent)
        otherwise = (session.profile_id if session else None) or (usual.id if usual else None)
        if named.id != otherwise and not (previous and previous.request.profile == str(named.id)):
            named.require_room(history_tokens(footing.instructions, [*footing.history, *footing.news]))
        return named

    def _spelled_out(
        self, uow: UnitOfWork, actor: Actor, footing: Footing, agent: Agent, chosen: Choice | None
    ) -> tuple[list[Message], list[str]]:
        """The messages with their attachments, and warnings about those that did not fit."""
        said = [*footing.history, *footing.news]
        if not any(
            each.upload_ids or each.about or (footing.session and each.message.images) for each in said
        ):
            return [each.message for each in said], []
        model = chosen or self._switching.usual(uow, actor, agent)
        recall = Recall(uow, self._blobs, model.window if model else None)
        return recall.messages(said), recall.warnings


def _require_able(agent: Agent, wishes: Wishes) -> None:
    if not isinstance(agent.config, StandardConfig) and (wishes.must_call or wishes.schema is not None):
        parameter = "tool_choice" if wishes.must_call else "response_format"
        fault = (
            "This agent runs a workflow, which decides what it answers. Leave it out, or name another agent."
        )
        raise InvalidInput(f"{parameter}: {fault}", errors={parameter: [fault]})


def _footing(uow: UnitOfWork, actor: Actor, inquiry: Inquiry) -> Footing:
    transcript = Transcript(inquiry.turn.messages)
    if inquiry.follows:
        return followed(uow, actor, inquiry.follows, transcript, inquiry.upload_ids)
    if inquiry.session_id:
        session = own_session(uow, actor, inquiry.session_id)
    elif inquiry.begins_session:
        session = Session(user_id=actor.id)
    else:
        footing = correlated(uow, actor, transcript, inquiry.upload_ids)
        return keeping_lone(uow, actor, footing) if inquiry.is_kept else footing
    return continued(uow, actor, session, transcript, inquiry.upload_ids)
