"""Clearing up after a subagent that did not finish."""

from copydesk.agents.progress import Progress
from copydesk.changesets.draft import go_back
from copydesk.errors import CopydeskError
from copydesk.runs.step import Step, backstage_of


def drop_delegation(step: Step, progress: Progress, error: CopydeskError) -> str:
    """Like a step that fails, it leaves no edits. Return what its parent should know besides the error."""
    delegation, progress.delegation = progress.delegation, None
    if delegation is None:
        return ""
    go_back(step.content, delegation.pages)
    backstage = backstage_of(step)
    step.note(f"The subagent {delegation.agent!r} failed, and its edits were dropped. {error.message}")
    backstage.context.journal.emit(
        "subagent.end",
        step=backstage.name,
        agent=delegation.agent,
        delegation=delegation.number,
        failed=True,
        text=error.message,
    )
    effects = dict.fromkeys(delegation.progress.effects) if delegation.progress else {}
    done = f" It had already called {', '.join(effects)}, which must not be repeated." if effects else ""
    return f" The edits of {delegation.agent} were dropped.{done}"
