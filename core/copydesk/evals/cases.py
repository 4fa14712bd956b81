"""From a test to its cases: one for each repeat of each variation."""

import dataclasses
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated
from uuid import UUID, uuid4

from marshmallow.validate import Range

from copydesk.agents.agent import Agent, StandardConfig
from copydesk.definitions.definition import Definition
from copydesk.errors import InvalidInput
from copydesk.evals.definition import MAX_RUN_COUNT, MAX_RUNS, Eval, Variation
from copydesk.prompts.prompt import Prompt
from copydesk.providers.profiles import Ids


@dataclass(frozen=True, kw_only=True)
class EvalOptions:
    run_count: Annotated[int | None, Range(1, MAX_RUN_COUNT), "For each variation too."] = None
    tolerance: Annotated[float, Range(0, 1), "How far a pass rate may fall below the baseline's."] = 0
    profile_id_override: Annotated[UUID | None, "Not for variations."] = None
    context_ids_override: Annotated[Ids | None, "Not for variations."] = None
    guardrail_ids_override: Annotated[Ids | None, "Added to the target's own, which always apply."] = None


@dataclass(frozen=True, kw_only=True)
class Case:
    test: Definition[Eval]
    target: Agent | Prompt
    options: EvalOptions
    execution_id: UUID
    batch_id: UUID
    variation: Variation | None
    number: int
    position: int

    @property
    def profile_id(self) -> UUID | None:
        own = self.variation.profile_id if self.variation else self.options.profile_id_override
        return own or self.test.body.profile_id or self.target.profile_id

    @property
    def context_ids(self) -> list[UUID] | None:
        """None leaves the target's own. An empty list takes them away."""
        own = self.variation.context_ids if self.variation else self.options.context_ids_override
        return (self.test.body.context_ids or None) if own is None else own

    def varied(self, agent: Agent) -> Agent:
        config = agent.config
        if isinstance(config, StandardConfig) and self.context_ids is not None:
            config = dataclasses.replace(config, context_ids=self.context_ids)
        elif self.context_ids:
            raise InvalidInput(
                "An orchestrated agent has no contexts. Vary its profile, which can have some."
            )
        return dataclasses.replace(
            agent,
            config=config,
            profile_id=self.profile_id,
            guardrail_ids=[*agent.guardrail_ids, *(self.options.guardrail_ids_override or ())],
            is_active=True,  # So that an agent can be tested before anyone may use it.
        )


def cases_of(
    test: Definition[Eval], target: Agent | Prompt, options: EvalOptions, batch_id: UUID
) -> list[Case]:
    repeats, execution_id = list(_repeats(test.body, options)), uuid4()
    if len(repeats) > MAX_RUNS:
        raise InvalidInput(
            f"That makes {len(repeats)} runs of the test {test.alias!r}. Ask for at most {MAX_RUNS}."
        )
    return [
        Case(
            test=test,
            target=target,
            options=options,
            execution_id=execution_id,
            batch_id=batch_id,
            variation=variation,
            number=number,
            position=position,
        )
        for position, (variation, number) in enumerate(repeats)
    ]


def _repeats(test: Eval, options: EvalOptions) -> Iterator[tuple[Variation | None, int]]:
    for variation in (None, *test.variations):
        count = options.run_count or (variation and variation.run_count) or test.run_count
        yield from ((variation, number) for number in range(1, count + 1))
