"""The form for a new job. It follows the agent that is chosen."""

import dataclasses
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Annotated, Any
from uuid import UUID, uuid4

from flask import request
from marshmallow.validate import Length

from copydesk import schemas
from copydesk.agents.agent import OrchestratedConfig, StandardConfig
from copydesk.budgets.budget import Limit
from copydesk.content.paths import clean_path
from copydesk.errors import InvalidInput
from copydesk.providers.preferences import Preferences
from copydesk.runs.run import Paths, Run, RunRequest
from copydesk.runs.workflow import Workflow
from copydesk.values import storable
from copydesk_web.backoffice.forms import Form, Hint, Option
from copydesk_web.backoffice.jobs.rules import WORDS, Rule, rules_of, suit_values_to_tests
from copydesk_web.context import actor, site

MAX_RULES = 50

LIMIT_HINTS = {
    "cost": Hint(label="Cost", help="In the site's currency. It counts only if the model has a price."),
    "tokens": Hint(label="Tokens", help="Read and written together."),
}
_TASK = Hint(
    label="Prompt",
    help="What to do with each page. `{{path}}`, `{{title}}` and other fields stand for the page's own.",
)
_REMARK = Hint(
    label="Anything else it should know", help="Optional. It is added to the agent's instructions."
)


@dataclass(frozen=True, kw_only=True)
class NewJob:
    agent: str
    inputs: dict[str, Any] = field(default_factory=dict)
    prompt: Annotated[str, Length(max=100_000)] = ""
    rules: Annotated[list[Rule], Length(max=MAX_RULES)] = field(default_factory=list)
    paths: Paths = field(default_factory=list)
    budget: Limit = field(default_factory=Limit)
    profile: Annotated[str | None, Length(max=100)] = None
    key: str = ""
    """Tells a second click from a second job."""
    replaces: UUID | None = None
    """The trial that this is another try at."""


@dataclass(frozen=True)
class _NoInputs:
    pass


class JobForm(Form[NewJob]):
    def __init__(self, initial: Mapping[str, Any]) -> None:
        self.agents = site().runs.startable(actor())
        wanted = request.form.get("agent") or str(initial.get("agent", ""))
        self.agent = next(
            (a for a in self.agents if wanted.casefold() in (a.alias.casefold(), str(a.id))), None
        )
        config = self.agent.body.config if self.agent else None
        self.workflow: Workflow | None = None
        if isinstance(config, OrchestratedConfig):
            self.workflow = site().registry.workflows.get((config.workflow_id or "").casefold())
        self.uses_model = not self.workflow or self.workflow.uses_model
        self._inputs = (self.workflow and self.workflow.inputs) or _NoInputs
        prompt = _TASK if isinstance(config, StandardConfig) else _REMARK
        cards = [Option(each.alias, each.name, each.body.description or "") for each in self.agents]
        hints = {
            "agent": Hint(widget="radios", options=cards, reshapes=True),
            "inputs": Hint(label="What to do", shape=lambda _: self._inputs),
            "prompt": prompt if self.uses_model else Hint(widget="hidden"),
            "rules": Hint(label="Pages"),
            "rules.*": Hint(label="Rule"),
            "rules.*.test": Hint(options=[Option(*each) for each in WORDS.items()], reshapes=True),
            "paths": Hint(label="Paths", help="If there are any, the rules choose among these pages only."),
            "profile": _model_hint() if self.uses_model else Hint(widget="omitted"),
            "key": Hint(widget="hidden"),
            "replaces": Hint(widget="hidden"),
            **{f"budget.{name}": hint for name, hint in LIMIT_HINTS.items()},
        }
        chosen = {"agent": self.agent.alias if self.agent else "", "key": uuid4().hex}
        super().__init__(NewJob, {**initial, **chosen}, hints, name="job")
        suit_values_to_tests(self["rules"])

    def run_request(self, *, trial: bool = False) -> RunRequest:
        """Raise `InvalidInput`, with each fault under the name of its control."""
        if not self.agent:
            raise schemas.invalid("The job", {"agent": ["Choose one of these agents."]})
        job = self.load()
        if faults := self._faults_of_inputs(job) | _faults_of_paths(job):
            raise schemas.invalid("The job", faults)
        is_limited = self.uses_model and job.budget != Limit()
        return RunRequest(
            agent=self.agent.alias,
            prompt=job.prompt if self.uses_model else "",
            inputs=job.inputs,
            each=[rule.selector for rule in job.rules if rule.value.strip()] or ["all"],
            paths=job.paths,
            budget=job.budget if is_limited else None,
            profile=job.profile if self.uses_model else None,
            trial=trial,
        )

    def _faults_of_inputs(self, job: NewJob) -> dict[str, Any]:
        config = self.agent.body.config if self.agent else None
        if isinstance(config, StandardConfig) and not (job.prompt.strip() or config.instructions):
            return {"prompt": ["Say what the agent should do."]}
        try:
            schemas.load(self._inputs, job.inputs, "The input")
        except InvalidInput as error:
            return {"inputs": error.errors or [error.message]}
        return {}


def _model_hint() -> Hint:
    """Only for those who have a choice."""
    choices = Preferences(site().database).choices(actor())
    if len(choices) <= actor().is_admin:  # An admin's one choice is the site's default.
        return Hint(widget="omitted")
    options = [Option(str(each.id), f"{each.name} ({each.model_id})") for each in choices]
    return Hint(label="Model", placeholder="As usual", options=options)


def _faults_of_paths(job: NewJob) -> dict[str, Any]:
    given = {f"paths.{number}": path for number, path in enumerate(job.paths)} | {
        f"rules.{number}.value": rule.value
        for number, rule in enumerate(job.rules)
        if rule.test.endswith(("under", "path"))
    }
    faults = {}
    for name, path in given.items():
        try:
            clean_path(path)
        except InvalidInput as error:
            faults[name] = [error.message]
    return faults


def linked_values() -> dict[str, Any]:
    """What another page has chosen already: an `agent`, and any number of `each` and `path`."""
    paths, each = (list(map(storable, request.values.getlist(name))) for name in ("path", "each"))
    return {"agent": request.values.get("agent", ""), "rules": _rows(each[:MAX_RULES]), "paths": paths}


def values_of_trial(trial: Run) -> dict[str, Any]:
    asked = trial.request
    return {
        "agent": str(trial.agent_id),
        "inputs": asked.inputs,
        "prompt": asked.prompt,
        "rules": _rows(asked.each),
        "paths": asked.paths,
        "budget": dataclasses.asdict(asked.budget or Limit()),
        "profile": asked.profile,
        "replaces": str(trial.id),
    }


def _rows(selectors: list[str]) -> list[dict[str, Any]]:
    return [vars(rule) for rule in rules_of(selectors) or [Rule()]]
