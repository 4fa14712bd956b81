"""A context's definition: resources that a model is always told, or may ask for."""

import dataclasses
from dataclasses import dataclass, field
from typing import Annotated, Any, Literal
from uuid import UUID, uuid4

from marshmallow.validate import Length, Range

from copydesk import schemas
from copydesk.definitions.callouts import absent
from copydesk.definitions.definition import Kind
from copydesk.plugins.registry import Registry

Passage = Annotated[str | None, Length(max=200_000)]


@dataclass(frozen=True, kw_only=True)
class Text:
    content: Passage = None

    def __str__(self) -> str:
        return self.content or ""


@dataclass(frozen=True, kw_only=True)
class BrandVoice:
    tone_description: Passage = None
    target_audience: Passage = None
    style_guidelines: Passage = None
    avoid_patterns: Passage = None

    def __str__(self) -> str:
        parts = {
            "Tone": self.tone_description,
            "Audience": self.target_audience,
            "Style": self.style_guidelines,
            "Avoid": self.avoid_patterns,
        }
        return "\n".join(f"{label}: {text}" for label, text in parts.items() if text)


RESOURCE_TYPES: dict[str, type] = {"text": Text, "brand-voice": BrandVoice}


@dataclass(frozen=True, kw_only=True)
class Resource:
    id: UUID = field(default_factory=uuid4)
    resource_type_id: Annotated[str, Length(1, 100), "`text` or `brand-voice`. Others are kept, and skipped."]
    name: Annotated[str, Length(1, 255)]
    description: Annotated[str | None, Length(max=1000), "Tells the model when to ask for it."] = None
    sort_order: Annotated[int, Range(-(2**31), 2**31)] = 0
    settings: dict[str, Any] = field(default_factory=dict)
    injection_mode: Annotated[Literal["Always", "OnDemand"], schemas.Numbered] = "Always"

    def text(self) -> str | None:
        """None if its type is unknown."""
        shape = RESOURCE_TYPES.get(self.resource_type_id.casefold())
        return str(schemas.load(shape, self.settings, f"The resource {self.name!r}")) if shape else None


@dataclass(frozen=True, kw_only=True)
class Context:
    resources: Annotated[list[Resource], Length(max=200)] = field(default_factory=list)


def _refine(context: Context, registry: Registry) -> Context:
    shapes = [RESOURCE_TYPES.get(resource.resource_type_id.casefold()) for resource in context.resources]
    return dataclasses.replace(
        context, resources=schemas.complete(context.resources, "settings", shapes, "The context", "resources")
    )


def _lacks(context: Context, registry: Registry) -> list[str]:
    return absent("resource type", (each.resource_type_id for each in context.resources), RESOURCE_TYPES)


CONTEXT = Kind(name="context", body=Context, refine=_refine, lacks=_lacks)
