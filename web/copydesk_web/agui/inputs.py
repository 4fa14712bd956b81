"""The request that starts an AG-UI run. Both dialects are accepted everywhere."""

from dataclasses import dataclass, field
from typing import Annotated, Any, Literal
from uuid import uuid4

from marshmallow.validate import Length, Regexp

from copydesk.agents.access import Place
from copydesk.agents.situation import ContextItems, facts_in
from copydesk.tools.client import ClientTool
from copydesk_web.api.messages import Name, SentMessages

# Umbraco.AI offers tools of these scopes only while an entity of that type is open.
_ENTITY_TYPES = {"content-": "document", "media-": "media"}


@dataclass(frozen=True, kw_only=True)
class FrontendTool:
    name: Annotated[str, Regexp(r"[A-Za-z0-9_-]{1,64}\Z", error="Use up to 64 letters, digits, _ and -")]
    description: Annotated[str, Length(max=10_000)] = ""
    parameters: Annotated[dict[str, Any] | None, "A JSON Schema."] = None


@dataclass(frozen=True, kw_only=True)
class ToolMetadata:
    tool_name: Name
    scope: Name | None = None


@dataclass(frozen=True, kw_only=True)
class Forwarded:
    tool_metadata: Annotated[list[ToolMetadata], Length(max=1000)] = field(default_factory=list)
    profile: Annotated[str | None, Length(1, 100), "One of your own, to use instead of the agent's."] = None


@dataclass(frozen=True, kw_only=True)
class Resume:
    interrupt_id: Annotated[str, Length(1, 1000)]
    status: Literal["resolved", "cancelled"] = "resolved"
    payload: Annotated[Any, "`{approved}`, `{answer}` or `{toolResults: [{toolCallId, result}]}`."] = None


@dataclass(frozen=True, kw_only=True)
class RunInput:
    thread_id: Annotated[Name, "Turns of one thread share a pending change set."] = ""
    run_id: Name = ""
    messages: SentMessages = field(default_factory=list)
    tools: Annotated[list[FrontendTool], Length(max=128)] = field(default_factory=list)
    context: ContextItems = field(default_factory=list)
    forwarded_props: Forwarded = field(default_factory=Forwarded)
    resume: Annotated[list[Resume], Length(max=1), "One entry may also stand alone."] = field(
        default_factory=list
    )

    @staticmethod
    def prepare(data: dict[str, Any]) -> dict[str, Any]:
        resume, forwarded = data.get("resume"), data.get("forwardedProps")
        ids = {key: data.get(key) or str(uuid4()) for key in ("threadId", "runId")}
        return (
            data
            | ids
            | {
                "resume": [resume] if isinstance(resume, dict) else resume,
                "forwardedProps": forwarded
                if isinstance(forwarded, dict)
                else None,  # The protocol allows anything.
            }
        )

    @property
    def place(self) -> Place:
        facts = {key: value[:200] for key, value in facts_in(self.context).items()}
        return Place(
            surface_id=facts.get("surface"), section=facts.get("section"), entity_type=facts.get("entitytype")
        )

    @property
    def client_tools(self) -> list[ClientTool]:
        scopes = {each.tool_name.casefold(): each.scope for each in self.forwarded_props.tool_metadata}
        tools = [
            ClientTool(
                id=tool.name,
                description=tool.description,
                parameters=tool.parameters or {"type": "object", "properties": {}},
                scope=scopes.get(name) or "general",
            )
            for name, tool in {tool.name.casefold(): tool for tool in self.tools}.items()
        ]
        open_type = self.place.entity_type
        unfit = tuple(
            start for start, wanted in _ENTITY_TYPES.items() if open_type and open_type.casefold() != wanted
        )
        return [tool for tool in tools if not tool.scope.casefold().startswith(unfit)]
