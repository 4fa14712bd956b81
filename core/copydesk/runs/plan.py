"""Working out what a request means: the workflow to enter, and the pages that it covers."""

import functools
import itertools
from dataclasses import dataclass
from typing import Any

from copydesk import schemas
from copydesk.agents.agent import Agent, StandardConfig
from copydesk.content.paths import clean_path
from copydesk.content.reach import Reach
from copydesk.content.selectors import Selection
from copydesk.errors import CopydeskError, InvalidInput
from copydesk.plugins.registry import Registry
from copydesk.runs.run import TRIAL_PAGES, RunRequest
from copydesk.runs.workflow import Job, Workflow, scopes_of
from copydesk.storage import UnitOfWork
from copydesk.wording import suggestion

_RESTART = "A plugin has changed since the server started, and its workflows need a restart."


@dataclass(frozen=True)
class Plan:
    agent: Agent
    workflow: Workflow | None
    """None for a standard agent, which runs the agent loop."""
    job: Job
    selectors: list[str]

    @property
    def uses_model(self) -> bool:
        return self.workflow is None or self.workflow.uses_model

    @functools.cached_property
    def scopes(self) -> list[str]:
        """Those of its workflow."""
        config = self.agent.config
        if self.workflow is None or isinstance(config, StandardConfig):
            return []
        return scopes_of(self.workflow, config.settings)


def make_plan(agent: Agent, request: RunRequest, registry: Registry) -> Plan:
    """Raise `InvalidInput` if the request is at fault, and `CopydeskError` if the agent is."""
    config, each = agent.config, request.each or (["all"] if request.paths else [])
    if isinstance(config, StandardConfig):
        if not (request.prompt.strip() or (each and config.instructions)):
            raise InvalidInput(f"The agent {request.agent!r} needs a prompt. Say what it should do.")
        job = Job(settings=config, inputs=_inputs(None, request), prompt=request.prompt)
        return Plan(agent, None, job, each)

    wanted = config.workflow_id or ""
    workflow = registry.workflows.get(wanted.casefold())
    if workflow is None:
        raise CopydeskError(
            f"The agent {request.agent!r} runs the workflow {wanted!r}, which no plugin here provides."
            f" {_RESTART if registry.restarts else suggestion(wanted, registry.workflows)}",
            code="unknown_workflow",
        )
    settings, inputs = config.settings, _inputs(workflow.inputs, request)
    if workflow.settings:
        try:
            what = f"The config.settings of the agent {request.agent!r}"
            settings = schemas.load(
                workflow.settings, {} if settings is None else settings, what, strict=True
            )
        except InvalidInput as error:
            raise CopydeskError(error.message, code="invalid_settings") from error
    job = Job(settings=settings, inputs=inputs, prompt=request.prompt)
    return Plan(agent, workflow, job, [*each, *(workflow.selectors(job) if workflow.selectors else ())])


def plan_if_sound(agent: Agent, request: RunRequest, registry: Registry) -> Plan | None:
    """None if the agent is at fault. That fails the run, on the worker, which may have other plugins."""
    try:
        return make_plan(agent, request, registry)
    except InvalidInput:
        raise
    except CopydeskError:
        return None


def chosen_paths(uow: UnitOfWork, reach: Reach, plan: Plan, request: RunRequest) -> list[str]:
    left_out = set(map(clean_path, request.except_paths))
    selection, suits = (
        Selection(uow, reach, plan.selectors, request.paths or None),
        plan.workflow and plan.workflow.suits,
    )
    paths = (page.path for page in selection.pages() if suits(plan.job, page)) if suits else selection.paths()
    limit = min(request.limit or TRIAL_PAGES, TRIAL_PAGES) if request.trial else request.limit
    return list(itertools.islice((path for path in paths if path not in left_out), limit))


def _inputs(shape: type | None, request: RunRequest) -> Any:
    if shape:
        return schemas.load(shape, request.inputs, f"The input to {request.agent!r}", strict=True)
    if request.inputs:
        raise InvalidInput(f"The agent {request.agent!r} takes no inputs. Leave them out.")
    return None
