"""What a client may name as its `model`."""

from typing import Any

from copydesk.agents.access import Place
from copydesk.definitions.definition import Definition
from copydesk_web.chat_api.errors import Refusal
from copydesk_web.chat_api.routing import ChatRoutes
from copydesk_web.context import actor, site
from copydesk_web.documents import Json

routes = ChatRoutes("models", __name__)


@routes.get("/models")
def listing() -> Json:
    return {"object": "list", "data": _models()}


@routes.get("/models/<path:key>")
def read(key: str) -> Json:
    for model in _models():
        if model["id"].casefold() == key.casefold():
            return model
    raise Refusal(404, "model_not_found", f"There is no model {key[:200]!r}. See /v1/models.", param="model")


def _models() -> list[Json]:
    return [
        _model(agent, "ai-orchestrator", description=agent.body.description)
        for agent in site().agents.offered(actor(), Place())
    ]


def _model(definition: Definition[Any], owner: str, **facts: Any) -> Json:
    return {
        "id": definition.alias,
        "object": "model",
        "created": int(definition.created_at.timestamp()),
        "owned_by": owner,
        "name": definition.name,
        **facts,
    }
