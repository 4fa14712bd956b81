"""What an agent and its profile add to every call: a briefing, and rules."""

from dataclasses import dataclass
from uuid import UUID

from copydesk.accounts.actor import Actor, Right
from copydesk.agents.agent import StandardConfig
from copydesk.contexts.briefing import Briefing, gather
from copydesk.definitions.lookup import Sight, get_record
from copydesk.guardrails.rules import ActiveRule, active_rules
from copydesk.plugins.registry import Registry
from copydesk.providers.link import chat_profile
from copydesk.providers.profiles import PROFILE
from copydesk.runs.plan import Plan
from copydesk.storage import UnitOfWork


@dataclass(frozen=True)
class Equipment:
    profile_id: UUID | None
    preamble: str
    briefing: Briefing
    rules: list[ActiveRule]


def equip(
    uow: UnitOfWork, actor: Actor, plan: Plan, wanted_profile: str | None, registry: Registry
) -> Equipment:
    """Another profile changes the model. The contexts and guardrails of the agent's own still apply."""
    agent = plan.agent
    profile = chat_profile(uow, agent.profile_id) if plan.uses_model else None
    profiles = [profile] if profile else []
    if wanted_profile:
        profiles.append(PROFILE.definition(get_record(uow, PROFILE, wanted_profile, usable_profiles(actor))))
    settings = [each.body.chat for each in profiles]
    config = agent.config if isinstance(agent.config, StandardConfig) else None
    context_ids = [context_id for each in settings for context_id in each.context_ids]
    briefing = gather(uow, [*context_ids, *(config.context_ids if config else ())])
    parts = [
        *dict.fromkeys(each.system_prompt_template for each in settings),
        config.instructions if config else None,
        briefing.text(can_fetch=config is not None),
    ]
    guardrail_ids = [guardrail_id for each in settings for guardrail_id in each.guardrail_ids]
    return Equipment(
        profiles[-1].id if profiles else None,
        "\n\n".join(filter(None, parts)),
        briefing,
        active_rules(uow, [*guardrail_ids, *agent.guardrail_ids], registry),
    )


def usable_profiles(actor: Actor) -> Sight:
    """Which model an agent uses on the site's account is for admins to decide."""
    return Sight((actor.id, None) if actor.decide(Right.ADMINISTER).allowed else (actor.id,), {})
