"""What a test asks of its agent or prompt: the two shapes of `testFeatureConfig`."""

from dataclasses import dataclass, field
from typing import Annotated, Any, Literal
from uuid import UUID

from marshmallow import ValidationError
from marshmallow.validate import Length, Range

from copydesk.prompts.execution import Short

Text = Annotated[str, Length(max=200_000)]


@dataclass(frozen=True, kw_only=True)
class Said:
    role: Literal["system", "user", "assistant"]
    content: Text


@dataclass(frozen=True, kw_only=True)
class MockProperty:
    alias: Annotated[str, Length(1, 200)]
    value: Any = None


@dataclass(frozen=True, kw_only=True)
class MockData:
    content_type: Short = None
    properties: Annotated[list[MockProperty], Length(max=200)] = field(default_factory=list)


@dataclass(frozen=True, kw_only=True)
class MockEntity:
    name: Short = None
    data: MockData = field(default_factory=MockData)

    @property
    def fields(self) -> dict[str, Any]:
        return {"title": self.name or ""} | {each.alias: each.value for each in self.data.properties}


@dataclass(frozen=True, kw_only=True)
class EntityContext:
    entity_type: Short = None
    entity_sub_type: Short = None
    mock_entity: Annotated[MockEntity | None, "A page that exists only in the test."] = None


@dataclass(frozen=True, kw_only=True)
class AgentTask:
    message: Text = ""
    messages: Annotated[list[Said], Length(max=100), "A conversation, instead."] = field(default_factory=list)
    each: Annotated[list[Annotated[str, Length(max=1000)]], Length(max=50), "Selectors."] = field(
        default_factory=list
    )
    limit: Annotated[int, Range(1, 100), "The most pages of a sweep."] = 10
    inputs: Annotated[dict[str, Any], "What the agent's workflow asks for."] = field(default_factory=dict)
    entity_context: EntityContext = field(default_factory=EntityContext)
    thread_id: Annotated[Short, "Ignored: every run starts afresh."] = None

    def __post_init__(self) -> None:
        if self.messages and (self.message or self.each):
            raise ValidationError("A conversation goes with neither message nor each.", "messages")
        if self.messages and self.messages[-1].role != "user":
            raise ValidationError("The last one must be the user's.", "messages")
        if self.each and self.entity_context.mock_entity:
            raise ValidationError("A sweep works on real pages. Leave out each, or this.", "entityContext")


@dataclass(frozen=True, kw_only=True)
class PromptTask:
    property_alias: Annotated[str, Length(1, 200), "The field."]
    path: Annotated[str | None, Length(max=1000), "The page. Without one, the mock entity."] = None
    entity_id: Annotated[UUID | None, "The page's id, instead."] = None
    entity_context: EntityContext = field(default_factory=EntityContext)
    culture: Short = None
    segment: Short = None
    variables: Annotated[dict[str, Any], "More values for slots."] = field(default_factory=dict)


TASKS: dict[str, type[AgentTask | PromptTask]] = {"agent": AgentTask, "prompt": PromptTask}


def merged(base: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    """Objects are merged key by key. Anything else, a list too, is replaced."""
    return base | {
        key: merged(base[key], new) if isinstance(new, dict) and isinstance(base.get(key), dict) else new
        for key, new in changes.items()
    }
