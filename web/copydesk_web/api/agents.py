"""What agents can be given, and what one may do."""

from dataclasses import dataclass, field
from typing import Annotated, Any
from uuid import UUID

from marshmallow.validate import Length

from copydesk.agents.access import Access, Place
from copydesk.agents.agent import AGENT
from copydesk.describing import json_schema
from copydesk.policy import read_policy
from copydesk.tools.availability import decide_availability
from copydesk.tools.tool import Availability, Tool
from copydesk_web.api.definitions import listed
from copydesk_web.api.routing import Paging, Routes
from copydesk_web.context import actor, site
from copydesk_web.documents import Json

routes = Routes(
    "tools_and_access",
    __name__,
    description="What agents can be given, and what one may do.",
    scopes=("chat", "deploy", "admin"),
)


@dataclass(frozen=True, kw_only=True)
class _Asker(Place):
    group_id: Annotated[list[UUID], Length(max=100), "Decide for an editor in these groups."] = field(
        default_factory=list
    )
    user: Annotated[str | None, "Decide for the user with this name or id. Admins only."] = None


@dataclass(frozen=True)
class SurfaceOffer:
    id: str
    icon: str
    supported_scope_dimensions: list[str]


@dataclass(frozen=True)
class WorkflowOffer:
    id: str
    name: str
    description: str
    settings_schema: Any
    inputs_schema: Any


@dataclass(frozen=True)
class ToolOffer:
    id: str
    name: str
    description: str
    scope_id: str
    is_destructive: bool
    aliases: Annotated[list[str], "Other ids under which it can be granted or denied."]
    availability: Annotated[Availability, "Its default."]
    is_available: Annotated[bool, "Whether it is on, by default or by the policy."]
    tags: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class ScopeOffer:
    id: str
    is_destructive: bool
    icon: str = "icon-wrench"
    domain: str = "General"


@dataclass(frozen=True)
class EvaluatorOffer:
    id: str
    name: str
    description: str
    config_schema: Any


@routes.on("GET", "/agents/<key>/access")
@routes.query(_Asker)
@routes.gives(Access)
def access(asker: _Asker, key: str) -> Access:
    """Say whether an agent is available in a place, which tools it has, and why."""
    return site().agents.access(actor(), key, asker, asker.user, asker.group_id)


@routes.on("GET", "/agents/profile/<uuid:profile_id>")
@routes.query(Paging)
@routes.documents(200, {"type": "object"})
def of_profile(paging: Paging, profile_id: UUID) -> Json:
    """List the agents that use a profile, as `GET /agents?profileId=` does."""
    wanted = {"profileId": profile_id}
    return listed(site().definitions.listing(actor(), AGENT, "", wanted, paging.skip, paging.take))


@routes.on("GET", "/agents/surfaces")
@routes.gives(SurfaceOffer, many=True)
def surfaces() -> list[Any]:
    """List the places where agents can be offered."""
    return list(site().registry.surfaces.values())


@routes.on("GET", "/agents/workflows")
@routes.gives(WorkflowOffer, many=True)
def workflows() -> list[WorkflowOffer]:
    """List the workflows that orchestrated agents can run."""
    return [
        WorkflowOffer(
            each.id, each.name, each.description, json_schema(each.settings), json_schema(each.inputs)
        )
        for each in site().registry.workflows.values()
    ]


def _every_tool() -> list[Tool]:
    mounted = [tool for server in site().mounts.known(actor()) for tool in server.tools]
    return [*site().registry.tools.values(), *mounted]


@routes.on("GET", "/tools")
@routes.gives(ToolOffer, many=True)
def tools() -> list[ToolOffer]:
    """List the tools that can be granted."""
    with site().database.read() as uow:
        switches = read_policy(uow).tools
    return [
        ToolOffer(
            id=tool.id,
            name=tool.id.replace("_", " ").capitalize(),
            description=tool.description,
            scope_id=tool.scope,
            is_destructive=tool.destructive,
            aliases=list(tool.aliases),
            availability=tool.availability,
            is_available=decide_availability(tool, switches).allowed,
        )
        for tool in _every_tool()
        if not tool.system
    ]


@routes.on("GET", "/tools/scopes")
@routes.gives(ScopeOffer, many=True)
def scopes() -> list[ScopeOffer]:
    """List the scopes of those tools."""
    offered = [tool for tool in _every_tool() if not tool.system]
    return [
        ScopeOffer(id=scope, is_destructive=any(tool.destructive for tool in offered if tool.scope == scope))
        for scope in sorted({tool.scope for tool in offered})
    ]


@routes.on("GET", "/guardrail-evaluators")
@routes.gives(EvaluatorOffer, many=True)
def evaluators() -> list[EvaluatorOffer]:
    """List what the rules of a guardrail can look for."""
    return [
        EvaluatorOffer(each.id, each.name, each.description, json_schema(each.config))
        for each in site().registry.evaluators.values()
    ]
