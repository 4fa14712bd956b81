"""A guardrail's definition."""

from dataclasses import dataclass, field
from typing import Annotated, Any, Literal
from uuid import UUID, uuid4

from marshmallow.validate import Length, Range

from copydesk import schemas
from copydesk.definitions.callouts import absent
from copydesk.definitions.definition import Kind
from copydesk.guardrails.widenings import widenings
from copydesk.plugins.registry import Registry

Phase = Literal["PreGenerate", "PostGenerate"]
Action = Literal["Block", "Warn", "Redact"]
PluginConfig = Annotated[dict[str, Any], schemas.RefersTo("profile", key="profileId")]


@dataclass(frozen=True, kw_only=True)
class Rule:
    id: UUID = field(default_factory=uuid4)
    evaluator_id: Annotated[str, Length(1, 100)]
    name: Annotated[str, Length(1, 255), "Users see it when the rule acts."]
    phase: Annotated[Phase, schemas.Numbered] = "PostGenerate"
    action: Annotated[Action, schemas.Numbered] = "Block"
    config: Annotated[PluginConfig, "As the evaluator defines it."] = field(default_factory=dict)
    sort_order: Annotated[int, Range(-(2**31), 2**31)] = 0


@dataclass(frozen=True, kw_only=True)
class Guardrail:
    rules: Annotated[list[Rule], Length(max=200)] = field(default_factory=list)


def _refine(guardrail: Guardrail, registry: Registry) -> Guardrail:
    evaluators = [registry.evaluators.get(rule.evaluator_id.casefold()) for rule in guardrail.rules]
    shapes = [evaluator.config if evaluator else None for evaluator in evaluators]
    return Guardrail(rules=schemas.complete(guardrail.rules, "config", shapes, "The guardrail", "rules"))


def _lacks(guardrail: Guardrail, registry: Registry) -> list[str]:
    return absent("evaluator", (rule.evaluator_id for rule in guardrail.rules), registry.evaluators)


# A rule may hold the very word that it keeps secret.
GUARDRAIL = Kind(
    name="guardrail", body=Guardrail, refine=_refine, admins_only=True, lacks=_lacks, widenings=widenings
)
