"""What an agent and its profile add to every call: a briefing, and rules."""

from dataclasses import dataclass
from uuid import UUID

from copydesk.accounts.actor import Actor
from copydesk.agents.agent import StandardConfig
from copydesk.anonymising.settings import Anonymisation, strictest
from copydesk.contexts.briefing import Briefing, gather
from copydesk.guardrails.rules import ActiveRule, active_rules
from copydesk.plugins.registry import Registry
from copydesk.providers.choosing import preferred_profile, wanted_profile
from copydesk.providers.link import chat_profile, fallbacks_of
from copydesk.runs.plan import Plan
from copydesk.storage import UnitOfWork


@dataclass(frozen=True)
class Equipment:
    profile_id: UUID | None
    preamble: str
    briefing: Briefing
    rules: list[ActiveRule]
    anonymisation: Anonymisation | None


def equip(
    uow: UnitOfWork, actor: Actor, plan: Plan, other_profile: str | None, registry: Registry
) -> Equipment:
    """Another profile changes the model. The contexts, guardrails and anonymisation of the usual one stay."""
    agent = plan.agent
    profile = chat_profile(uow, agent.profile_id) if plan.uses_model else None
    profiles = [profile] if profile else []
    passed_over = []
    if other_profile:
        profiles.append(wanted_profile(uow, actor, other_profile, agent))
        preferred = None if agent.profile_id else preferred_profile(uow, actor.user)
        passed_over = [preferred] if preferred and preferred.id != profiles[-1].id else []
    settings = [each.body.chat for each in (*profiles, *passed_over)]
    # Which call will need a fallback is not known, so its guardrails hold from the start.
    spares = [each.body.chat for each in fallbacks_of(uow, profiles[-1])] if profiles else []
    config = agent.config if isinstance(agent.config, StandardConfig) else None
    context_ids = [context_id for each in settings for context_id in each.context_ids]
    briefing = gather(uow, [*context_ids, *(config.context_ids if config else ())])
    parts = [
        *dict.fromkeys(each.body.chat.system_prompt_template for each in profiles),
        config.instructions if config else None,
        briefing.text(can_fetch=config is not None),
    ]
    guardrail_ids = [guardrail_id for each in (*settings, *spares) for guardrail_id in each.guardrail_ids]
    return Equipment(
        profiles[-1].id if profiles else None,
        "\n\n".join(filter(None, parts)),
        briefing,
        active_rules(uow, [*guardrail_ids, *agent.guardrail_ids], registry),
        strictest(each.anonymise for each in settings),
    )
