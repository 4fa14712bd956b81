"""An agent's definition."""

from dataclasses import dataclass, field, replace
from typing import Annotated, Any, ClassVar, Literal
from uuid import UUID

from marshmallow import ValidationError
from marshmallow.validate import Length, Range

from copydesk.agents.needs import denied_groups, lacks, named_aliases
from copydesk.agents.output import check_output_schema
from copydesk.agents.widenings import widenings
from copydesk.budgets.budget import Budget, Limit
from copydesk.definitions.definition import Kind
from copydesk.plugins.registry import Registry
from copydesk.providers.profiles import ContextIds, GuardrailIds, Ids, Names, ProfileId
from copydesk.schemas import Filter, Fixed, RefersTo, Restricts, match_keys, respelled

MAX_SUBAGENTS = 20
_GROUPS = RefersTo("group", checked=False)
_FLAT_KEYS = {
    "content": "instructions",
    "allowedToolIds": "allowedToolIds",
    "allowedToolScopeIds": "allowedToolScopeIds",
}


@dataclass(frozen=True, kw_only=True)
class ScopeRule:
    sections: Names | None = None
    entity_types: Names | None = None


@dataclass(frozen=True, kw_only=True)
class Scope:
    allow_rules: Annotated[list[ScopeRule], Length(max=1000)] = field(default_factory=list)
    deny_rules: Annotated[list[ScopeRule], Length(max=1000)] = field(default_factory=list)


@dataclass(frozen=True, kw_only=True)
class GroupPermissions:
    allowed_tool_ids: Names = field(default_factory=list)
    allowed_tool_scope_ids: Names = field(default_factory=list)
    denied_tool_ids: Names = field(default_factory=list)
    denied_tool_scope_ids: Names = field(default_factory=list)


@dataclass(frozen=True, kw_only=True)
class StandardConfig:
    TYPE: ClassVar[Literal["standard"]] = "standard"

    context_ids: ContextIds = field(default_factory=list)
    instructions: Annotated[str | None, Length(max=200_000)] = None
    allowed_tool_ids: Names = field(default_factory=list)
    allowed_tool_scope_ids: Names = field(default_factory=list)
    output_schema: Annotated[dict[str, Any] | None, "A JSON Schema for the reply."] = None
    user_group_permissions: Annotated[dict[UUID, GroupPermissions], _GROUPS] = field(default_factory=dict)
    max_steps: Annotated[int, Range(1, 500), "The most model calls for one prompt or page."] = 20
    subagent_ids: Annotated[
        list[UUID], Length(max=MAX_SUBAGENTS), RefersTo("agent"), "The agents that it may delegate to."
    ] = field(default_factory=list)
    uses_memory: Annotated[bool, "Whether it remembers each user from one conversation to the next."] = False


@dataclass(frozen=True, kw_only=True)
class OrchestratedConfig:
    TYPE: ClassVar[Literal["orchestrated"]] = "orchestrated"

    workflow_id: Annotated[str | None, Length(max=200)] = None
    settings: Annotated[Any, "Handed to the workflow."] = None


@dataclass(frozen=True, kw_only=True)
class Agent:
    agent_type: Annotated[Literal["standard", "orchestrated"], Fixed, Filter("agentType")] = "standard"
    description: Annotated[str | None, Length(max=1000)] = None
    profile_id: Annotated[ProfileId, Filter("profileId")] = None
    guardrail_ids: GuardrailIds = field(default_factory=list)
    surface_ids: Annotated[Names, Filter("surfaceId")] = field(default_factory=list)
    scope: Scope | None = None
    config: StandardConfig | OrchestratedConfig = field(default_factory=StandardConfig)
    tags: Names = field(default_factory=list)
    is_active: Annotated[bool, Filter("isActive")] = True
    group_ids: Annotated[
        Ids, _GROUPS, Restricts, "If there are any, only admins and these groups may use it."
    ] = field(default_factory=list)
    open_to_members: Annotated[bool, Filter("openToMembers"), "Whether members may use it."] = False
    hidden: Annotated[bool, "Whether bulk jobs and lists of models omit it. It runs if it is named."] = False
    apply_at_once: Annotated[bool, "Whether a run applies its own change set when it completes."] = False
    budget: Annotated[Budget | None, Restricts, "For all its runs together."] = None
    run_budget: Annotated[Limit | None, Restricts, "For each run."] = None

    @property
    def subagent_ids(self) -> list[UUID]:
        return self.config.subagent_ids if isinstance(self.config, StandardConfig) else []

    @property
    def uses_memory(self) -> bool:
        return isinstance(self.config, StandardConfig) and self.config.uses_memory

    @staticmethod
    def prepare(data: dict[str, Any]) -> dict[str, Any]:
        """Let the flat `content`, `allowedToolIds` and `allowedToolScopeIds` fill what `config` omits."""
        data = match_keys(data, list(_FLAT_KEYS))
        agent_type = str(data.get("agentType") or "standard").casefold()
        implied = {"$type": "orchestrated" if agent_type == "orchestrated" else "standard"}
        config: Any = implied if data.get("config") is None else data["config"]
        if not isinstance(config, dict):
            return data
        config = match_keys(config, list(_FLAT_KEYS.values()))
        for flat, nested in _FLAT_KEYS.items():
            if data.get(flat) and agent_type == "orchestrated":
                raise ValidationError("Only a standard agent has this.", flat)
            if config.get(nested) is None:
                config[nested] = data.get(flat)
        return data | {"config": config}

    def __post_init__(self) -> None:
        if self.agent_type != self.config.TYPE:
            raise ValidationError(
                f"The agent is {self.agent_type}, but this is {self.config.TYPE}.", "config"
            )


def _refine(agent: Agent, registry: Registry) -> Agent:
    if isinstance(agent.config, StandardConfig) and agent.config.output_schema is not None:
        check_output_schema(agent.config.output_schema)
    if isinstance(config := agent.config, OrchestratedConfig):
        workflow = registry.workflows.get((config.workflow_id or "").casefold())
        if workflow and workflow.settings:  # It reads keys in any case, so another case is no change.
            settings = respelled(workflow.settings, config.settings)
            return replace(agent, config=replace(config, settings=settings))
    return agent


AGENT = Kind(
    name="agent",
    body=Agent,
    refine=_refine,
    on_create=(("isActive", True),),
    reserved_aliases=("auto", "profile", "surfaces", "workflows"),
    members_filter="openToMembers",
    unlisted=("config", "guardrailIds", "version"),
    own_keys=(
        "tags",
        "groupIds",
        "openToMembers",
        "hidden",
        "applyAtOnce",
        "budget",
        "runBudget",
        "config.maxSteps",
        "config.subagentIds",
        "config.usesMemory",
    ),
    lacks=lacks,
    named_aliases=named_aliases,
    widenings=widenings,
    denied_groups=denied_groups,
)
