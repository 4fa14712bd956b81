"""The rules that a run must obey, ready to be applied."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from copydesk import schemas
from copydesk.errors import CopydeskError, InvalidInput
from copydesk.guardrails.evaluator import Evaluator
from copydesk.guardrails.guardrail import GUARDRAIL, Action, Phase
from copydesk.plugins.registry import Registry
from copydesk.storage import UnitOfWork


@dataclass(frozen=True, kw_only=True)
class ActiveRule:
    guardrail: str
    name: str
    phase: Phase
    action: Action
    evaluator: Evaluator
    config: Any


def active_rules(uow: UnitOfWork, ids: Sequence[UUID], registry: Registry) -> list[ActiveRule]:
    """Raise if any cannot be applied: nothing runs unguarded."""
    records, rules = uow.definitions.by_ids(set(ids)), []
    for guardrail_id in dict.fromkeys(ids):
        record = records.get(guardrail_id)
        if record is None or record.kind != GUARDRAIL.name:
            raise _unusable(f"The guardrail {guardrail_id} does not exist")
        for rule in sorted(GUARDRAIL.definition(record).body.rules, key=lambda rule: rule.sort_order):
            what = f"The rule {rule.name!r} of the guardrail {record.alias!r}"
            evaluator = registry.evaluators.get(rule.evaluator_id.casefold())
            if evaluator is None:
                raise _unusable(
                    f"{what} needs the evaluator {rule.evaluator_id!r}, which no plugin here offers"
                )
            try:
                config: Any = schemas.load(evaluator.config, rule.config, what, strict=True)
            except InvalidInput as error:  # Its message may quote what the rule keeps secret.
                raise _unusable(f"{what} has a config that its evaluator refuses") from error
            rules.append(
                ActiveRule(
                    guardrail=record.alias,
                    name=rule.name,
                    phase=rule.phase,
                    action=rule.action,
                    evaluator=evaluator,
                    config=config,
                )
            )
    return rules


def _unusable(fault: str) -> CopydeskError:
    return CopydeskError(
        f"{fault}. Nothing runs unguarded: ask an admin to mend it.", code="guardrail_unusable"
    )
