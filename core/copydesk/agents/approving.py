"""Having a person approve the first of a conversation's open calls."""

import functools
import secrets
from typing import Any

from copydesk.agents.progress import Progress
from copydesk.errors import Forbidden
from copydesk.runs.exposure import Outside
from copydesk.runs.holding import Rehearsed
from copydesk.runs.run import ANSWER, APPROVE, DENY, PendingCall, Question, Waiting
from copydesk.runs.step import Step, backstage_of


def outside_of(step: Step, progress: Progress, tool_id: str, arguments: dict[str, Any]) -> Outside:
    approve = functools.partial(require_approval, step, progress, tool_id, arguments)
    return Outside(backstage_of(step).context.exposure, approve)


def require_approval(
    step: Step, progress: Progress, tool_id: str, arguments: dict[str, Any], why: str
) -> None:
    backstage = backstage_of(step)
    if backstage.context.turn.is_rehearsal:
        raise Rehearsed
    call = PendingCall(id=progress.open_calls[0].id, tool=tool_id, arguments=arguments)
    if progress.approval is None:
        # A call that asks is entered again, whatever it has begun.
        progress.approval, progress.has_begun = secrets.token_hex(6), False
        progress.save(step)
    answer = backstage.context.recorded.get(ANSWER + progress.approval)
    if answer is None:
        about = f" for {backstage.item}" if backstage.item else ""
        who = "the subagent" if backstage.delegation else "the agent"
        who += f" {backstage.context.run.feature.alias!r}" * bool(backstage.context.working_for)
        text = f"May {who} run {call.tool}{about}? {why}"
        raise Waiting(
            Question(reason="approval", name=progress.approval, text=text, choices=[APPROVE, DENY], call=call)
        )
    if answer.output != APPROVE:
        raise Forbidden(
            f"The user did not approve {call.tool}, so it was not run. Do not ask again.", code="denied"
        )


def require_approval_as_previewed(
    step: Step, progress: Progress, tool_id: str, arguments: dict[str, Any], preview: str
) -> None:
    """If the call would now do something else than was approved, it is asked about again."""
    answer = backstage_of(step).context.recorded.get(f"{ANSWER}{progress.approval}")
    has_changed = answer is not None and answer.output == APPROVE and preview != progress.preview
    if has_changed:
        progress.approval = None
    if progress.approval is None:
        progress.preview = preview
    said = [
        "Something has changed since it was approved." * has_changed,
        progress.preview,
        "It cannot be undone.",
    ]
    require_approval(step, progress, tool_id, arguments, " ".join(filter(None, said)))
