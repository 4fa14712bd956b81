"""How far a conversation has come, in a form that outlasts its process."""

import dataclasses
from dataclasses import dataclass, field
from typing import Any

from copydesk.changesets.draft import put_away, take_up
from copydesk.providers.chat import Message, ToolCall, stored_message
from copydesk.providers.constrained import with_system_text
from copydesk.runs.run import PAUSED, StepRecord
from copydesk.runs.step import Step, backstage_of


@dataclass
class Progress:
    messages: list[Message]
    model_calls: int = 0
    open_calls: list[ToolCall] = field(default_factory=list)
    """Those of the latest reply that have no result yet."""
    approval: str | None = None
    """The name of the question that the first of them waits on."""
    has_begun: bool = False
    """Whether that call was approved and started."""
    is_handed_over: bool = False
    """Whether the latest reply has called one of the client's tools."""
    input_was_cut: bool = False

    def save(self, step: Step) -> None:
        backstage = backstage_of(step)
        self.input_was_cut |= step.model.input_was_cut
        state: dict[str, Any] = dataclasses.asdict(self) | {"pages": put_away(step.content)}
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
    take_up(step.content, state.pop("pages"))
    step.notes += record.notes
    step.model.input_was_cut = state["input_was_cut"]
    state["messages"] = [stored_message(message) for message in state["messages"]]
    state["open_calls"] = [ToolCall(**call) for call in state["open_calls"]]
    return Progress(**state)


def without_edits(record: StepRecord) -> StepRecord:
    """For a step whose edits could not be staged. A retry must still know which tools have run."""
    warning = "Your edits so far were lost to someone else's. Make them again, but repeat no other action."
    messages = with_system_text([stored_message(each) for each in record.output["messages"]], warning)
    state = {"pages": [], "messages": [dataclasses.asdict(message) for message in messages]}
    return dataclasses.replace(record, output=record.output | state)
