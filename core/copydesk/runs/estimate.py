"""A dry run: how many pages a request covers, and roughly what they will cost."""

from dataclasses import dataclass

from copydesk.accounts.actor import Actor
from copydesk.agents.standard import estimate_standard_agent
from copydesk.content.selectors import matching
from copydesk.plugins.registry import Registry
from copydesk.providers.chat import Usage, estimate_tokens
from copydesk.runs.equipment import equip
from copydesk.runs.plan import Plan
from copydesk.runs.run import RunRequest
from copydesk.storage import UnitOfWork

MAX_PATHS = 1000


@dataclass(frozen=True)
class Estimate:
    items: int
    paths: list[str]
    """The first of them."""
    usage: Usage | None
    """None if the workflow cannot say."""


def estimate(uow: UnitOfWork, actor: Actor, plan: Plan, request: RunRequest, registry: Registry) -> Estimate:
    workflow = plan.workflow
    equipment = equip(uow, actor, plan, request.profile, registry)
    standard = None if workflow else estimate_standard_agent(plan, actor, equipment, registry)
    if standard and not plan.selectors:
        return Estimate(0, [], standard(None))
    paths, usage = [], Usage()
    for page in matching(uow, actor.reach(request.space or "site"), plan.selectors, request.limit):
        paths.append(page.path)
        if standard:
            usage += standard(page)
        elif workflow and workflow.estimate:
            own = workflow.estimate(plan.job, page)
            usage += own + Usage(estimate_tokens(equipment.preamble) if own.input_tokens else 0)
    unknown = workflow and workflow.uses_model and not workflow.estimate
    return Estimate(len(paths), paths[:MAX_PATHS], None if unknown else usage)
