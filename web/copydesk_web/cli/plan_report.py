"""A deploy's plan, for a person to review."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

import click

from copydesk.deployments.store import Deed
from copydesk.merging.diff import word_diff
from copydesk.wording import count
from copydesk_deploy.plan import DeployPlan, Dispute, FieldChange, Finding, PlannedChange
from copydesk_deploy.planning.naming import by_parts
from copydesk_web.cli.output import harmless, hunk_lines

MAX_INLINE = 100

_ENCODER = json.JSONEncoder(ensure_ascii=False)
_SIGNS = {"create": ("+", "green"), "update": ("~", "yellow"), "delete": ("-", "red")}
_DONE = {"create": "created", "update": "updated", "delete": "deleted"}
_CURES = {
    "missing_group": "`copydesk groups add ALIAS [--id ID]` creates a group.",
    "no_environment": "--environment NAME chooses the overrides.",
}


def show_changes(plan: DeployPlan) -> None:
    lines = [line for change in plan.changes for line in _change_lines(change)]
    lines += (line for dispute in plan.conflicts for line in _dispute_lines(dispute))
    if widening := [(change, way) for change in plan.changes for way in change.widens]:
        lines.append(_styled("This widens what agents can do:", "magenta", bold=True))
        lines += (_styled(f"  ! {_title(change)}: {way}", "magenta") for change, way in widening)
        lines.append("")
    if lines:
        click.echo("\n".join(lines))


def tell_findings(plan: DeployPlan, *, only_new: bool) -> None:
    """With `only_new`, the plan has been shown, and only what its tests have found is news."""
    lines = [] if only_new else [f"Note: {harmless(note)}" for note in plan.notes]
    for trial in plan.evals:
        mark = _styled("FAIL", "red") if trial.is_regression else _styled("ok  ", "green")
        lines.append(f"{mark}  {harmless(trial.alias)}: {trial.passed_runs} of {trial.total_runs} passed")
    warnings = (each for each in plan.warnings if not only_new or each.code == "untested")
    for warning in warnings:
        lines.append(f"{_styled('Warning:', 'yellow')} {_located(warning)}")
        lines += (line for field in warning.fields for line in _field_lines(field, is_new=False))
    if not only_new and any(each.code == "drift" for each in plan.warnings) and plan.deployment is None:
        lines.append("Note: Drift ends when the source has it too, or with --reset KIND.ALIAS.")
    lines += (f"{_styled('Problem:', 'red', bold=True)} {_located(each)}" for each in plan.problems)
    codes = () if only_new else {each.code for each in (*plan.warnings, *plan.problems)}
    lines += (f"Note: {cure}" for code, cure in _CURES.items() if code in codes)
    if lines:
        click.echo("\n".join(lines), err=True)


def verdict(plan: DeployPlan, *, is_rollback: bool) -> str:
    match plan.outcome:
        case "blocked":
            return f"Stopped by {count(len(plan.problems), 'problem')}. Nothing was written."
        case "stale":
            return "The plan is stale. Nothing was written."
        case "conflicted":
            return (
                f"Stopped by {count(len(plan.conflicts), 'conflict')}. Nothing was written."
                " Make the two sides agree, or choose with --prefer source or --prefer target."
            )
        case "ready" if is_rollback:
            return f"Rolling back deployment {plan.deployment}: {tally(plan.changes, is_done=False)}."
        case "applied" if plan.deployment:
            deed = "Rolled back" if is_rollback else "Applied as"
            return f"{deed} deployment {plan.deployment}: {tally(plan.changes, is_done=True)}."
    return f"Plan: {tally(plan.changes, is_done=False)}." if plan.changes else "No changes."


def tally(changes: Sequence[PlannedChange | Deed], *, is_done: bool) -> str:
    numbers = Counter(change.action for change in changes)
    words = {action: done if is_done else f"to {action}" for action, done in _DONE.items()}
    parts = [f"{number:,} {words[action]}" for action, number in sorted(numbers.items(), key=_by_action)]
    return ", ".join(parts) or "no definition changes"


def _by_action(item: tuple[str, int]) -> int:
    return list(_DONE).index(item[0])


def _change_lines(change: PlannedChange) -> Iterator[str]:
    sign, colour = _SIGNS[change.action]
    yield _styled(f"{sign} {_title(change)}", colour, bold=True)
    for field in change.fields:
        yield from _field_lines(field, is_new=change.action == "create")
    yield ""


def _field_lines(field: FieldChange, *, is_new: bool) -> Iterator[str]:
    after, label = _inline(field.after), f"    {harmless(field.path)}:"
    if after and (is_new or (field.before is None and field.path.partition("]")[1])):
        yield f"{label} {_styled(after, 'green')}"
    elif after and (before := _inline(field.before)):
        yield f"{label} {_styled(before, 'red')} -> {_styled(after, 'green')}"
    else:
        yield label
        yield from (
            f"    {line}".rstrip()
            for hunk in word_diff(field.before, field.after)
            for line in hunk_lines(hunk)
        )


def _dispute_lines(dispute: Dispute) -> Iterator[str]:
    yield f"{_styled('Conflict:', 'red', bold=True)} {harmless(dispute.message)}"
    for side in ("source", "target") if dispute.path else ():
        value = getattr(dispute, side)
        for field in by_parts(side, dispute.base, value):
            yield from _field_lines(field, is_new=dispute.base is None)
    yield ""


def _inline(value: Any) -> str | None:
    """None if it is too long to read in one line."""
    text = _ENCODER.encode(value)
    return text if len(text) <= MAX_INLINE and not (isinstance(value, str) and "\n" in value) else None


def _title(change: PlannedChange) -> str:
    return change.kind if change.alias == change.kind else f"{change.kind} {change.alias}"


def _located(finding: Finding) -> str:
    return harmless(f"{finding.file}: {finding.message}" if finding.file else finding.message)


def _styled(text: str, colour: str, *, bold: bool = False) -> str:
    return click.style(harmless(text), fg=colour, bold=bold or None)
