"""The alias `auto`: picking the agent that suits a request."""

import re
from collections.abc import Callable, Sequence
from uuid import UUID

from copydesk.accounts.actor import Actor, Right
from copydesk.agents.access import Place
from copydesk.agents.agent import Agent, StandardConfig
from copydesk.anonymising.settings import strictest
from copydesk.definitions.definition import Definition
from copydesk.definitions.lookup import get_record
from copydesk.errors import InvalidInput, NotFound
from copydesk.providers.link import chat_profile
from copydesk.providers.profiles import SETTINGS, SETTINGS_ID, ChatSettings
from copydesk.runs.admission import Subject
from copydesk.runs.run import Feature, Run, RunRequest, Turn
from copydesk.site import Site
from copydesk.storage import UnitOfWork

AUTO = "auto"
MAX_CANDIDATES = 50
MAX_QUESTION_CHARACTERS = 2000
_ASK = "Which agent should handle this request? Reply with only its alias."

Candidates = Sequence[Definition[Agent]]


def choose(
    site: Site, actor: Actor, place: Place, question: str, carry_out: Callable[[Callable[[], Run]], Run]
) -> Definition[Agent]:
    """Among several, a model chooses. If it cannot, the first by name wins."""
    actor.require(Right.RUN)
    if not place.surface_id:
        message = 'The alias auto needs a surface. Add a context item whose value is {"surface": "copilot"}.'
        raise InvalidInput(message, errors={"context": [message]})
    candidates = site.agents.offered(actor, place)[:MAX_CANDIDATES]
    if not candidates:
        raise NotFound(f"No agent is offered to you here, on the surface {place.surface_id!r}.")
    if len(candidates) == 1:
        return candidates[0]
    with site.database.read() as uow:
        subject = _classifier(uow, candidates)
        hiding = strictest(settings.anonymise for settings in _chat_settings(uow, candidates))
    turn = Turn(uses_tools=False, anonymisation=hiding)
    # Handed the bare request, a small model starts to answer it.
    prompt = f"Request: {question[:MAX_QUESTION_CHARACTERS]}\n\n{_ASK}"
    request = RunRequest(agent=AUTO, prompt=prompt)
    run = carry_out(lambda: site.turns.begin(actor, request, turn, subject=subject))
    return _named_in(run.output or "", candidates)


def _classifier(uow: UnitOfWork, candidates: Candidates) -> Subject:
    settings = SETTINGS.definition(get_record(uow, SETTINGS, SETTINGS_ID))
    lines = [f"- {each.alias}: {each.name}. {each.body.description or ''}".strip() for each in candidates]
    task = "Do not answer the user's request. Reply with only the alias of the agent that suits it best."
    agent = Agent(
        profile_id=settings.body.classifier_chat_profile_id,
        # The request reaches a model before anyone knows whose rules it should pass, so it passes them all.
        guardrail_ids=_guardrails(uow, candidates),
        config=StandardConfig(instructions="\n".join(["These are the agents, by alias:", *lines, "", task])),
        open_to_members=True,
    )
    feature = Feature(type="classifier", id=settings.id, alias=AUTO, version=settings.version)
    return Subject(feature, "Choosing an agent", agent)


def _chat_settings(uow: UnitOfWork, candidates: Candidates) -> list[ChatSettings]:
    profiles = [chat_profile(uow, each) for each in {candidate.body.profile_id for candidate in candidates}]
    return [profile.body.chat for profile in profiles if profile]


def _guardrails(uow: UnitOfWork, candidates: Candidates) -> list[UUID]:
    lists = [settings.guardrail_ids for settings in _chat_settings(uow, candidates)]
    lists += [candidate.body.guardrail_ids for candidate in candidates]
    return sorted({guardrail_id for ids in lists for guardrail_id in ids})


def _named_in(reply: str, candidates: Candidates) -> Definition[Agent]:
    by_key = {key.casefold(): each for each in candidates for key in (each.alias, str(each.id))}
    return next(
        (by_key[word] for word in re.findall(r"[\w-]+", reply.casefold()) if word in by_key), candidates[0]
    )
