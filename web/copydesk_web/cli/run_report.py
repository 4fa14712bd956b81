"""Saying how a run stands, and what to do next."""

import json
import shlex
from collections import defaultdict
from collections.abc import Iterator

from copydesk import schemas
from copydesk.accounts.actor import Actor
from copydesk.budgets.purse import OWN_BUDGET
from copydesk.changesets.changes import SetStatus, Summary
from copydesk.runs.run import Question, Run, RunStatus, RunView, StepStatus
from copydesk.site import Site
from copydesk.wording import count
from copydesk_web.cli.output import print_json, show, tell

_MODEL_SETUP_FAULTS = ("unreachable", "unauthorized", "unavailable")


def report(site: Site, admin: Actor, run: Run, as_json: bool, streamed: str = "") -> None:
    failed = defaultdict(list)
    for item in site.runs.items(admin, run.id).items:
        if item.error:
            failed[item.error.message].append(str(item.item))
        for note in () if as_json else item.notes:
            show(f"{'Skipped ' if item.status is StepStatus.SKIPPED else ''}{item.item}: {note}")
    for message, items in failed.items():
        tell(f"Failed {', '.join(items)}: {message}")
    if as_json:
        print_json(schemas.dump(run, RunView))
    elif run.items.total:
        done = f"{run.items.done:,} done, {run.items.failed:,} failed, {run.items.skipped:,} skipped"
        show(f"{count(run.items.total, 'page')}: {done}.")
    elif run.output not in (None, streamed):
        is_text = isinstance(run.output, str)
        show(run.output if is_text else json.dumps(run.output, indent=2, ensure_ascii=False))
    for source in run.sources or ():
        if source.cited and not as_json:
            tell(f"Source: {source.reference} {source.title}".rstrip())
    advise(site, admin, run)


def advise(site: Site, admin: Actor, run: Run) -> None:
    for line in _next_steps(site, admin, run):
        tell(line)


def asked(question: Question) -> str:
    if question.call is None:
        return question.text
    arguments = json.dumps(question.call.arguments, indent=2, ensure_ascii=False)
    return f"{question.call.tool} {arguments}\n{question.text}"


def _waits_for(question: Question, short: str) -> Iterator[str]:
    if question.reason == "budget":
        yield f"The run is paused, and its work is kept. {question.text}"
        larger = " --max-tokens N --max-cost AMOUNT (either or both)" * (question.name == OWN_BUDGET)
        yield f"To go on: copydesk runs resume {short}{larger}"
    else:
        yield f"The run asks: {asked(question)}"
        choices = question.choices if question.reason != "question" else ()
        answer = "|".join(map(shlex.quote, choices)) or "TEXT"
        answer += f" --name {shlex.quote(question.name)}" * (question.reason == "approval")
        yield f"Answer with: copydesk runs answer {short} {answer}"


def _fate(staged: Summary) -> str:
    if staged.status is SetStatus.APPLIED:
        applied = count(staged.total - staged.left_out, "change")
        return f"Applied {applied}. To undo: copydesk changes undo {staged.id}"
    changes = count(staged.total, "change")
    if staged.status is SetStatus.PENDING:
        return f"Staged {changes}. To review: copydesk changes show {staged.id}"
    return f"Staged {changes}, since {staged.status}. To read: copydesk changes show {staged.id}"


def _next_steps(site: Site, admin: Actor, run: Run) -> Iterator[str]:
    short = str(run.id)[:8]
    if run.error:
        yield f"Error: {run.error.message}"
        if run.error.code in _MODEL_SETUP_FAULTS:
            yield (
                "To change the default model, set COPYDESK_MODEL_URL, COPYDESK_MODEL and COPYDESK_MODEL_KEY,"
                " and run `copydesk init`."
            )
    elif run.waiting:
        yield from _waits_for(run.waiting, short)
    elif run.status.is_under_way:
        yield f"The run is {run.status}. If no server or worker is up: copydesk runs resume {short}"
    elif run.status is RunStatus.CANCELLED:
        yield "The run was cancelled."
    if run.finished_at and run.items.done + run.items.skipped < run.items.total:
        yield f"To do the rest: copydesk runs retry {short}"
    if run.change_set_id:
        yield _fate(site.change_sets.get(admin, run.change_set_id))
    elif run.status is RunStatus.COMPLETED:
        yield "Nothing was staged."
