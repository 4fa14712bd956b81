"""How far a conversation has come, in a form that outlasts its process."""

import dataclasses
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from copydesk.changesets.draft import go_back, put_away
from copydesk.providers.chat import Message, ToolCall, stored_message
from copydesk.providers.constrained import with_system_text
from copydesk.runs.run import PAUSED, StepRecord
from copydesk.runs.step import Step, backstage_of


@dataclass
class Delegation:
    """A task that a subagent is working on."""

    number: int
    agent: str
    pages: list[dict[str, Any]]
    """The step's draft as it was before."""
    progress: "Progress | None" = None


@dataclass
class Progress:
    messages: list[Message]
    model_calls: int = 0
    open_calls: list[ToolCall] = field(default_factory=list)
    """Those of the latest reply that have no result yet."""
    approval: str | None = None
    """The name of the question that the first of them waits on."""
    preview: str = ""
    """What that question said the call would do."""
    has_begun: bool = False
    """Whether that call has begun an effect."""
    is_handed_over: bool = False
    """Whether the latest reply has called one of the client's tools."""
    input_was_cut: bool = False
    delegation: Delegation | None = None
    """Set while the first of the open calls is with a subagent."""
    delegations: int = 0
    effects: list[str] = field(default_factory=list)
    """The tools that have begun an effect, called by it or for it."""

    def __post_init__(self) -> None:
        self._outer: Progress | None = None

    @property
    def outermost(self) -> "Progress":
        return self._outer.outermost if self._outer else self

    def delegated(self, step: Step, opening: Callable[[], list[Message]]) -> "Progress":
        """That of the subagent, on its own step."""
        assert self.delegation
        inner = self.delegation.progress = self.delegation.progress or Progress(opening())
        inner._outer, step.model.input_was_cut = self, inner.input_was_cut
        return inner

    def begin_effect(self, step: Step, tool_id: str) -> None:
        """Whatever happens from here on, the first open call is never run again."""
        if self.has_begun:
            return
        self.has_begun = True
        progress: Progress | None = self
        while progress:
            progress.effects.append(tool_id)
            progress = progress._outer
        self.save(step)

    def save(self, step: Step) -> None:
        """A subagent's is saved inside its parent's, so that the two never disagree."""
        backstage = backstage_of(step)
        self.input_was_cut |= step.model.input_was_cut
        state: dict[str, Any] = dataclasses.asdict(self.outermost) | {"pages": put_away(step.content)}
        record = StepRecord(name=PAUSED + backstage.name, output=state, notes=list(step.notes))
        backstage.context.journal.commit(record)
        backstage.context.recorded[record.name] = record


def resume(step: Step) -> Progress | None:
    """Put a step back as it was when it was last saved, if it was."""
    backstage = backstage_of(step)
    record = backstage.context.recorded.get(PAUSED + backstage.name)
    if record is None:
        return None
    state = dict(record.output)
    if pages := state.pop("pages"):  # They include what a workflow's step has just done a second time.
        go_back(step.content, pages)
    step.notes += [note for note in record.notes if note not in step.notes]
    step.model.input_was_cut = state["input_was_cut"]
    return _stored(state)


def _stored(state: dict[str, Any]) -> Progress:
    parts: dict[str, Any] = {
        "messages": [stored_message(message) for message in state["messages"]],
        "open_calls": [ToolCall(**call) for call in state["open_calls"]],
    }
    if task := state.get("delegation"):
        parts["delegation"] = Delegation(
            **task | {"progress": task["progress"] and _stored(task["progress"])}
        )
    return Progress(**state | parts)


def without_edits(record: StepRecord) -> StepRecord:
    """For a step whose edits could not be staged. A retry must still know which tools have run."""
    return dataclasses.replace(record, output=_warned(record.output) | {"pages": []})


def _warned(state: dict[str, Any]) -> dict[str, Any]:
    warning = "Your edits so far were lost to someone else's. Make them again, but repeat no other action."
    messages = with_system_text([stored_message(each) for each in state["messages"]], warning)
    if task := state.get("delegation"):
        task = task | {"pages": [], "progress": task["progress"] and _warned(task["progress"])}
    return state | {"messages": [dataclasses.asdict(message) for message in messages], "delegation": task}
