"""The agents, profiles and embedding models that a client may name."""

from typing import Any

from copydesk.agents.access import Place
from copydesk.definitions.definition import Definition
from copydesk.providers.choosing import choosable_profiles
from copydesk.providers.profiles import Profile
from copydesk_web.chat_api.errors import Refusal
from copydesk_web.chat_api.routing import ChatRoutes
from copydesk_web.context import actor, site
from copydesk_web.documents import Json

_AGENT, _PROFILE, _EMBEDDING = "ai-orchestrator", "llm-provider", "embedding-provider"
_AGENTS_NAMED = 10

routes = ChatRoutes("models", __name__)


@routes.get("/models")
def listing() -> Json:
    return {"object": "list", "data": list(_models().values())}


@routes.get("/models/<path:key>")
def read(key: str) -> Json:
    if model := _models().get(key.casefold()):
        return model
    raise _not_found(f"There is no model {key[:200]!r}. See /v1/models.")


def no_agent(key: str, message: str) -> Refusal:
    """A client offers its user all that is listed, and only an agent can chat."""
    models = _models()
    agents = ", ".join([each["id"] for each in models.values() if each["owned_by"] == _AGENT][:_AGENTS_NAMED])
    choose = f"As the model, choose an agent ({agents or 'none is open to you'})"
    owner = models.get(key.casefold(), {}).get("owned_by")
    if owner == _PROFILE:
        message = f"{key!r} is a profile. {choose}. To run it on this profile, add llm_provider={key!r}."
    elif owner == _EMBEDDING:
        message = f"{key!r} is for /v1/embeddings. {choose}."
    return _not_found(message)


def _models() -> dict[str, Json]:
    """Agents come first, for a client that takes the first. Each id is listed once."""
    agents = site().agents.offered(actor(), Place())
    with site().database.read() as uow:
        profiles = choosable_profiles(uow, actor())
    models: dict[str, Json] = {}
    for model in (
        *(_model(each.alias, _AGENT, each, description=each.body.description) for each in agents),
        *(_model(each.alias, _PROFILE, each, **_facts(each)) for each in profiles),
        *(_model(each.id, _EMBEDDING, each.profile) for each in site().embeddings.offered(actor())),
    ):
        models.setdefault(model["id"].casefold(), model)
    return models


def _model(key: str, owner: str, definition: Definition[Any] | None, **facts: Any) -> Json:
    return {
        "id": key,
        "object": "model",
        "created": int(definition.created_at.timestamp()) if definition else 0,
        "owned_by": owner,
        "name": definition.name if definition and definition.alias == key else key,
        **facts,
    }


def _facts(profile: Definition[Profile]) -> Json:
    """Nothing of its connection, which only admins may read."""
    settings, model = profile.body.chat, profile.body.model
    return {
        "provider": profile.alias,
        "model_name": model.model_id,
        "protocol": model.provider_id,
        "context_window": settings.context_window,
        "interaction_mode": "CLI" if settings.tool_commands or settings.tool_calling is False else "API",
    }


def _not_found(message: str) -> Refusal:
    return Refusal(404, "model_not_found", message, param="model")
