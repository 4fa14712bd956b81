"""A test's definition. It holds no results and no baseline, so that it can move between sites."""

import dataclasses
from dataclasses import dataclass, field
from typing import Annotated, Any, Literal
from uuid import UUID, uuid4

from marshmallow import ValidationError
from marshmallow.validate import Length, Range

from copydesk import schemas
from copydesk.definitions.definition import Kind
from copydesk.errors import InvalidInput
from copydesk.evals import callouts
from copydesk.evals.tasks import TASKS, AgentTask, PromptTask, merged
from copydesk.guardrails.guardrail import PluginConfig
from copydesk.plugins.registry import Registry
from copydesk.providers.profiles import ContextIds, Ids, Names, ProfileId
from copydesk.schemas import Filter, Fixed, Numbered, RefersTo

MAX_RUN_COUNT = 100
MAX_RUNS = 200
"""In one execution of a test, over all its variations."""

Severity = Literal["Info", "Warning", "Error"]
Description = Annotated[str | None, Length(max=2000)]


@dataclass(frozen=True, kw_only=True)
class Criterion:
    """One use of a grader."""

    id: UUID = field(default_factory=uuid4)
    grader_type_id: Annotated[str, Length(1, 100)]
    name: Annotated[str, Length(1, 255)]
    description: Description = None
    config: Annotated[PluginConfig, "As the grader defines it."] = field(default_factory=dict)
    negate: bool = False
    weight: Annotated[float, Range(0, 1000), "Its share of the run's score."] = 1.0
    severity: Annotated[Severity, Numbered, "Only an Error fails the run."] = "Error"


@dataclass(frozen=True, kw_only=True)
class Variation:
    """What it leaves null is as in the test."""

    id: UUID = field(default_factory=uuid4)
    name: Annotated[str, Length(1, 255), "Ties it to its runs in the baseline."]
    description: Description = None
    profile_id: ProfileId = None
    context_ids: Annotated[Ids | None, RefersTo("context", checked=False)] = None
    run_count: Annotated[int | None, Range(1, MAX_RUN_COUNT)] = None
    test_feature_config: Annotated[dict[str, Any] | None, "Merged into the test's."] = None


@dataclass(frozen=True, kw_only=True)
class Eval:
    test_feature_id: Annotated[Literal["agent", "prompt"], Fixed, Filter("testFeatureId")]
    test_target_id: Annotated[UUID, RefersTo(("agent", "prompt")), Filter("testTargetId")]
    description: Description = None
    profile_id: Annotated[ProfileId, "Instead of the target's."] = None
    context_ids: Annotated[ContextIds, "If there are any, instead of the target's."] = field(
        default_factory=list
    )
    test_feature_config: Annotated[dict[str, Any], "What the target is asked."] = field(default_factory=dict)
    graders: Annotated[list[Criterion], Length(1, 50)]
    variations: Annotated[list[Variation], Length(max=20)] = field(default_factory=list)
    run_count: Annotated[int, Range(1, MAX_RUN_COUNT)] = 1
    tags: Annotated[Names, Filter("tags")] = field(default_factory=list)
    is_active: Annotated[bool, Filter("isActive")] = True

    def __post_init__(self) -> None:
        if len({variation.name for variation in self.variations}) < len(self.variations):
            raise ValidationError("Give each its own name.", "variations")
        if self.total_runs > MAX_RUNS:
            raise ValidationError(f"With its variations, a test may have {MAX_RUNS} runs.", "runCount")

    @property
    def total_runs(self) -> int:
        return self.run_count + sum(each.run_count or self.run_count for each in self.variations)

    def task(self, variation: Variation | None) -> AgentTask | PromptTask:
        config = merged(self.test_feature_config, (variation and variation.test_feature_config) or {})
        return schemas.load(TASKS[self.test_feature_id], config, "The testFeatureConfig", strict=True)


def _respelled(test: Eval) -> Eval:
    def of(part: Any) -> Any:
        config = schemas.respelled(TASKS[test.test_feature_id], part.test_feature_config)
        return dataclasses.replace(part, test_feature_config=config)

    whole: Eval = of(test)
    return dataclasses.replace(whole, variations=[of(variation) for variation in test.variations])


def _refine(test: Eval, registry: Registry) -> Eval:
    test = _respelled(test)
    places = {f"variations.{number}.": variation for number, variation in enumerate(test.variations)}
    for place, variation in [("", None), *places.items()]:
        try:
            test.task(variation)
        except InvalidInput as error:
            raise schemas.invalid("The test", {f"{place}testFeatureConfig": error.errors}) from error
    graders = [registry.graders.get(criterion.grader_type_id.casefold()) for criterion in test.graders]
    shapes = [grader.config if grader else None for grader in graders]
    return dataclasses.replace(
        test, graders=schemas.complete(test.graders, "config", shapes, "The test", "graders")
    )


TEST = Kind(
    name="test",
    body=Eval,
    refine=_refine,
    admins_only=True,
    reserved_aliases=("run-batch", "run-by-tags"),
    lacks=callouts.lacks,
    widenings=callouts.widenings,
    loss="Its target is no longer checked by it.",
)
