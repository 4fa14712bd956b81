"""Carrying out a turn that changes nothing, and taking down what it did."""

import dataclasses
import threading
from dataclasses import dataclass
from typing import Any

from copydesk.accounts.actor import Actor
from copydesk.agents.agent import StandardConfig
from copydesk.cancellation import Cancellation
from copydesk.definitions.definition import Definition
from copydesk.evals.definition import TEST, Eval
from copydesk.evals.openings import Opening
from copydesk.evals.tasks import Said
from copydesk.evals.transcript import Edit, Intervention, ToolUse, Transcript
from copydesk.guardrails.guard import Blocked
from copydesk.merging.diff import as_text
from copydesk.plugins.registry import Registry
from copydesk.runs.admission import Subject
from copydesk.runs.journal import Audience
from copydesk.runs.run import Event, Failure, Run, RunRequest, RunStatus, Turn
from copydesk.runs.service import Runs
from copydesk.runs.turns import Turns


@dataclass(frozen=True)
class Rehearsal:
    run: Run
    transcript: Transcript
    warnings: list[str]
    failure: Failure | None
    """Why there is nothing to grade. A guardrail's block is no such reason: a test may expect it."""


@dataclass(frozen=True)
class Stage:
    """Where one test is rehearsed."""

    turns: Turns
    runs: Runs
    registry: Registry
    actor: Actor
    test: Definition[Eval]

    def rehearse(self, opening: Opening, cancellation: Cancellation, *, uses_tools: bool = True) -> Rehearsal:
        request = RunRequest(
            agent=self.test.alias,
            prompt=opening.messages[-1].text,
            each=opening.each,
            limit=opening.limit,
            inputs=opening.inputs,
        )
        turn = Turn(
            messages=opening.messages,
            uses_tools=uses_tools,
            is_rehearsal=True,
            anonymisation=opening.anonymisation,
        )
        subject = Subject.of(TEST.name, self.test, opening.agent)
        # A run also requests its cancellation when it is cancelled by id, which must not stop the others.
        notes, own = _Notes(self.registry), Cancellation()
        with cancellation.interrupting(own.request):
            run = self.turns.begin(self.actor, request, turn, subject=subject)
            run = self.turns.carry_out(run, Audience(notes.take, own))
        if run.waiting:
            self.runs.cancel(self.actor, run.id)
        cancellation.check()
        return Rehearsal(run, notes.transcript(opening, run), notes.warnings, _failure(run, notes.failures))


class _Notes:
    def __init__(self, registry: Registry) -> None:
        self.warnings: list[str] = []
        self.failures: list[Failure] = []
        self._registry = registry
        self._lock = threading.Lock()  # A sweep's pages report from several threads.
        self._calls: list[ToolUse] = []
        self._latest_call: dict[tuple[str, int | None], int] = {}
        self._edits: list[Edit] = []
        self._interventions: list[Intervention] = []
        self._outputs: dict[str, Any] = {}

    def take(self, event: Event) -> None:
        data = event.data
        with self._lock:
            match event.type:
                case "tool.call" | "subagent.tool.call":
                    tool = self._registry.tools.get(data["name"].casefold())
                    aliases = list(tool.aliases) if tool else []
                    self._latest_call[data["step"], data.get("delegation")] = len(self._calls)
                    self._calls.append(
                        ToolUse(name=data["name"], aliases=aliases, arguments=data["arguments"])
                    )
                case "tool.result" | "subagent.tool.result":
                    at = self._latest_call[data["step"], data.get("delegation")]
                    self._calls[at] = dataclasses.replace(
                        self._calls[at], result=data["text"], failed=data["failed"]
                    )
                case "rehearsed":
                    self._edits.append(Edit(**data))
                case "guardrail":
                    names = (field.name for field in dataclasses.fields(Intervention))
                    self._interventions.append(Intervention(**{name: data[name] for name in names}))
                case "warning":
                    self.warnings.append(data["message"])
                case "item.done":
                    self._outputs[data["item"]] = data["output"]
                case "item.failed":
                    error = data["error"]
                    self.failures.append(Failure(error["code"], f"{data['item']}: {error['message']}"))

    def transcript(self, opening: Opening, run: Run) -> Transcript:
        has_summary = run.output is not None and not isinstance(opening.agent.config, StandardConfig)
        outputs = [self._outputs[item] for item in sorted(self._outputs)]
        return Transcript(
            messages=[
                Said(role=each.role, content=each.text) for each in opening.messages if each.role != "tool"
            ],
            tool_calls=self._calls,
            edits=sorted(self._edits, key=lambda edit: edit.path),
            interventions=self._interventions,
            final_output="\n\n".join(map(as_text, outputs if outputs and not has_summary else [run.output])),
        )


def _failure(run: Run, of_items: list[Failure]) -> Failure | None:
    if run.waiting:
        return Failure("waiting", f"The agent asked {run.waiting.text!r}, and a test cannot answer.")
    if run.status not in (RunStatus.COMPLETED, RunStatus.FAILED):
        return Failure("cancelled", "Its run was cancelled. Run the test again.")
    return next((each for each in (run.error, *of_items) if each and each.code != Blocked.code), None)
