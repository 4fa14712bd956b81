"""A dry run: how many pages a request covers, and roughly what they will cost and how long they will take."""

import dataclasses
import functools
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import Annotated, Literal

from copydesk.accounts.actor import Actor
from copydesk.agents.standard import estimate_standard_agent
from copydesk.content.items import Item
from copydesk.errors import CopydeskError
from copydesk.plugins.registry import Registry
from copydesk.policy import read_policy
from copydesk.providers.chat import Usage, estimate_tokens
from copydesk.providers.link import Models, chat_profile
from copydesk.providers.provider import ChatModel
from copydesk.runs.equipment import equip
from copydesk.runs.plan import Plan, chosen_paths
from copydesk.runs.run import Run, StepStatus
from copydesk.storage import UnitOfWork
from copydesk.values import now

MAX_PATHS = 1000
SAMPLE_SIZE = 50
RECENT = timedelta(days=30)
READS_PER_WRITE = 10  # A model reads at least this many tokens in the time that it takes to write one.

Basis = Literal["trial", "agent", "profile"]


@dataclass(frozen=True)
class Estimate:
    items: int
    paths: Annotated[list[str], "The first of them."]
    usage: Annotated[Usage | None, "Null if the workflow cannot say."]
    cost: Annotated[float | None, "In the site's currency. Null without `usage`, or without a price."] = None
    seconds: Annotated[float | None, "Null if nothing has been timed yet."] = None
    timed_by: Annotated[Basis | None, "Whose past work `seconds` rests on."] = None


class Estimator:
    """For a run that has been admitted, and not saved."""

    def __init__(
        self, uow: UnitOfWork, actor: Actor, run: Run, plan: Plan, registry: Registry, models: Models
    ) -> None:
        self._uow = uow
        self._run = run
        self._plan = plan
        self._models = models
        self._reach = actor.reach(run.request.space or "site")
        self._equipment = equip(uow, actor, plan, run.request.profile, registry)
        switches = read_policy(uow).tools
        self._standard = (
            None
            if plan.workflow
            else estimate_standard_agent(plan, actor, self._equipment, registry, switches)
        )

    def estimate(self, trial: Run | None = None) -> Estimate:
        """With a trial, what that took is scaled by the size of the pages."""
        if self._standard and not self._plan.selectors:
            return self._from_the_past([], self._standard(None), calls=1)
        paths = chosen_paths(self._uow, self._reach, self._plan, self._run.request)
        if trial and trial.items.done:
            return self._from_trial(paths, trial)
        return self._from_the_past(paths, self._usage(paths), calls=len(paths))

    def _from_trial(self, paths: list[str], trial: Run) -> Estimate:
        records = self._uow.runs.items(trial.id, None, None, 0, None).items
        tried = [record for record in records if record.status is not StepStatus.FAILED]
        whole, part = self._usage(paths), self._usage([str(record.item) for record in tried])
        by_size = whole and part and _effort(part) and _effort(whole) / _effort(part)
        times = by_size or len(paths) / len(tried)
        seconds = sum(record.seconds for record in tried) * times / self._at_once(len(paths))
        return self._priced(paths, _scaled(trial.usage, times), seconds, "trial")

    def _from_the_past(self, paths: list[str], usage: Usage | None, calls: int) -> Estimate:
        runs, profile_id, at_once = self._uow.runs, self._equipment.profile_id, self._at_once(calls)
        if (each := runs.seconds_per_item(self._run.agent_id, profile_id)) is not None:
            return self._priced(paths, usage, each * calls / at_once, "agent")
        if usage and profile_id:
            used, seconds = runs.work_of_profile(profile_id, now() - RECENT)
            if _effort(used):
                return self._priced(
                    paths, usage, seconds * _effort(usage) / _effort(used) / at_once, "profile"
                )
        return self._priced(paths, usage, None, None)

    def _priced(
        self, paths: list[str], usage: Usage | None, seconds: float | None, basis: Basis | None
    ) -> Estimate:
        profile_id, cost = self._equipment.profile_id, None
        profile = chat_profile(self._uow, profile_id) if profile_id else None
        if not self._plan.uses_model or (profile and profile.owner_id):  # Its owner pays for a personal one.
            cost = 0.0
        elif usage and profile and profile.body.price:
            cost = profile.body.price.of(usage)
        return Estimate(len(paths), paths[:MAX_PATHS], usage, cost, seconds, basis)

    def _usage(self, paths: Sequence[str]) -> Usage | None:
        """From an even sample of the pages."""
        if not (guess := self._guess()):
            return None if self._plan.uses_model else Usage()
        sample = paths[:: math.ceil(len(paths) / SAMPLE_SIZE) or 1]
        pages = self._uow.content.at_paths(self._reach, sample).values()
        return _scaled(sum(map(guess, pages), Usage()), len(paths) / (len(pages) or 1))

    def _guess(self) -> Callable[[Item], Usage] | None:
        if not (own := self._plan.workflow and self._plan.workflow.estimate):
            return self._standard
        preamble = Usage(estimate_tokens(self._equipment.preamble))
        job = dataclasses.replace(self._plan.job, window=self._model.window if self._model else None)

        def guess(page: Item) -> Usage:
            usage = own(job, page)
            return usage + preamble if usage.input_tokens else usage

        return guess

    def _at_once(self, calls: int) -> int:
        most = self._run.request.concurrency or (self._model.concurrency if self._model else 1)
        return max(1, min(calls, most))

    @functools.cached_property
    def _model(self) -> ChatModel | None:
        profile_id = self._equipment.profile_id
        try:
            return self._models.link_in(self._uow, profile_id).model if profile_id else None
        except CopydeskError:  # The run will say what is wrong with the model.
            return None


def _effort(usage: Usage) -> float:
    return usage.input_tokens / READS_PER_WRITE + usage.output_tokens


def _scaled(usage: Usage, times: float) -> Usage:
    return Usage(round(usage.input_tokens * times), round(usage.output_tokens * times))
