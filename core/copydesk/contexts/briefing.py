"""What a run's contexts give its model."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from uuid import UUID

from copydesk.contexts.context import CONTEXT, Resource
from copydesk.storage import UnitOfWork


@dataclass(frozen=True)
class Briefing:
    always: Sequence[Resource] = ()
    on_demand: Mapping[str, Resource] = field(default_factory=dict)
    """By a name that a model can copy more surely than an id."""
    warnings: Sequence[str] = ()

    def text(self, *, can_fetch: bool) -> str:
        parts = [f"## {resource.name}\n{resource.text()}" for resource in self.always]
        if can_fetch and self.on_demand:
            lines = [
                f"- {name}: {resource.description}" if resource.description else f"- {name}"
                for name, resource in self.on_demand.items()
            ]
            parts.append(
                "\n".join(["When the task needs one, read these with get_context_resource:", *lines])
            )
        return "\n\n".join(parts)


def gather(uow: UnitOfWork, context_ids: Sequence[UUID]) -> Briefing:
    records = uow.definitions.by_ids(set(context_ids))
    always, warnings = [], []
    on_demand: dict[str, Resource] = {}
    for context_id in dict.fromkeys(context_ids):
        record = records.get(context_id)
        if record is None or record.kind != CONTEXT.name:
            warnings.append(f"The context {context_id} does not exist, and was skipped.")
            continue
        for resource in sorted(CONTEXT.definition(record).body.resources, key=lambda each: each.sort_order):
            text = resource.text()
            if text is None:
                warnings.append(
                    f"The resource {resource.name!r} of the context {record.alias!r} was skipped:"
                    f" its type {resource.resource_type_id!r} is unknown."
                )
            elif resource.injection_mode == "OnDemand":
                name = resource.name
                on_demand[f"{name} ({len(on_demand) + 1})" if name in on_demand else name] = resource
            elif text.strip():
                always.append(resource)
    return Briefing(always, on_demand, warnings)
