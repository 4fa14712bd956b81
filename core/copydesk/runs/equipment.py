"""What an agent and its profile add to every call: a briefing, and rules."""

from dataclasses import dataclass
from uuid import UUID

from copydesk.accounts.actor import Actor, Right
from copydesk.agents.agent import StandardConfig
from copydesk.anonymising.settings import Anonymisation, strictest
from copydesk.contexts.briefing import Briefing, gather
from copydesk.definitions.lookup import Sight, get_record
from copydesk.definitions.store import Record
from copydesk.errors import Forbidden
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
    anonymisation: Anonymisation | None


def equip(
    uow: UnitOfWork, actor: Actor, plan: Plan, other_profile: str | None, registry: Registry
) -> Equipment:
    """Another profile changes the model. The contexts, guardrails and anonymisation of the agent's stay."""
    agent = plan.agent
    profile = chat_profile(uow, agent.profile_id) if plan.uses_model else None
    profiles = [profile] if profile else []
    if other_profile:
        profiles.append(PROFILE.definition(wanted_profile(uow, actor, other_profile)))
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
        strictest(each.anonymise for each in settings),
    )


def wanted_profile(uow: UnitOfWork, actor: Actor, key: str) -> Record:
    record = get_record(uow, PROFILE, key, Sight((actor.id,) if actor.is_member else (actor.id, None), {}))
    if record.owner_id is None and not actor.decide(Right.ADMINISTER).allowed:
        raise Forbidden("Only admins choose among the site's profiles. Name a personal one, or none.")
    return record
