"""Turning a request into a run, if the actor may make it."""

import contextlib
import dataclasses
import re
import textwrap
from typing import Any
from uuid import UUID, uuid4

from copydesk.accounts.actor import Actor, Right
from copydesk.agents.access import Place
from copydesk.agents.agent import AGENT, Agent
from copydesk.agents.service import usable_agent
from copydesk.content.items import is_blank
from copydesk.content.reach import SITE
from copydesk.content.selectors import Selection
from copydesk.definitions.definition import Definition
from copydesk.errors import CopydeskError, Forbidden
from copydesk.plugins.registry import Registry
from copydesk.providers.choosing import preferred_profile, wanted_profile
from copydesk.runs.plan import make_plan, plan_if_sound
from copydesk.runs.room import given_room
from copydesk.runs.run import Feature, Run, RunRequest
from copydesk.storage import UnitOfWork
from copydesk.stored import dump_stored
from copydesk.values import now


@dataclasses.dataclass(frozen=True)
class Subject:
    """What is to run. Whatever the feature is, it runs as an agent."""

    feature: Feature
    name: str
    agent: Agent

    @staticmethod
    def of(kind: str, definition: Definition[Any], agent: Agent) -> "Subject":
        feature = Feature(type=kind, id=definition.id, alias=definition.alias, version=definition.version)
        return Subject(feature, definition.name, agent)


def requested_agent(uow: UnitOfWork, actor: Actor, request: RunRequest, registry: Registry) -> Subject:
    place = Place(surface_id=request.surface_id, section=request.section, entity_type=request.entity_type)
    agent = usable_agent(uow, actor, request.agent, place, registry)
    return Subject.of(AGENT.name, agent, agent.body)


def admit(uow: UnitOfWork, actor: Actor, subject: Subject, request: RunRequest, registry: Registry) -> Run:
    """The run, not yet saved."""
    actor.require(Right.RUN)
    profile = _profile_id(uow, actor, subject, request, registry)
    request = dataclasses.replace(
        request, agent=subject.feature.alias, profile=str(profile) if profile else None
    )
    plan = plan_if_sound(subject.agent, request, registry)
    space = request.space or ("private" if actor.is_member else "site")
    if plan and plan.workflow and plan.workflow.private:
        space, applying = "private", Actor(actor.user).decide(Right.APPLY)
        if "content-write" in plan.scopes and not applying.allowed:
            raise Forbidden(f"Nobody could apply what {subject.feature.alias!r} writes. {applying.reason}")
    request = dataclasses.replace(request, space=space)
    reach, run_id = actor.reach(space), uuid4()
    Selection(uow, reach, request.each, [*request.paths, *request.except_paths])  # Refuses what is malformed.
    run = Run(
        id=run_id,
        user_id=actor.id,
        agent_id=subject.feature.id,
        feature=subject.feature,
        title=_title(subject.name, request),
        request=request,
        definition=dump_stored(subject.agent),
        conversation_id=run_id,
        roots=tuple(sorted(reach.roots)) if reach.space == SITE else (),
        created_at=now(),
    )
    run = given_room(uow, run, plan)
    if plan and plan.workflow and plan.workflow.title:
        title = _named(subject.name, plan.workflow.title(plan.job))
        return dataclasses.replace(run, title=title, subject=run.subject or str(run_id))
    return (
        dataclasses.replace(run, title=_shortened(f"{subject.name}: {run.subject}")) if run.subject else run
    )


def _profile_id(
    uow: UnitOfWork, actor: Actor, subject: Subject, request: RunRequest, registry: Registry
) -> UUID | None:
    """The user's default is settled now, so that changing it does not move a run that is under way."""
    if request.profile:
        return wanted_profile(uow, actor, request.profile, subject.agent).id
    # An eval must give the same result whoever runs it, and the classifier is the site's affair.
    if subject.agent.profile_id or subject.feature.type not in (AGENT.name, "prompt"):
        return None
    if preferred := preferred_profile(uow, actor.user):
        with contextlib.suppress(CopydeskError):  # `admit` deals with it.
            return preferred.id if make_plan(subject.agent, request, registry).uses_model else None
    return None


def _title(name: str, request: RunRequest) -> str:
    given = [
        f"{re.sub(r'(?<=[a-z])(?=[A-Z])', ' ', key).lower()} “{value}”"
        for key, value in request.inputs.items()
        if value is not False and not is_blank(value)
    ]
    return _named(name, ", ".join(filter(None, [*given, request.prompt])))


def _named(name: str, task: str) -> str:
    return _shortened(f"{name}: {task[:1000]}" if task.strip() else name)


def _shortened(title: str) -> str:
    return textwrap.shorten(title, 120, placeholder="…")
