"""Working a deploy out in full, without writing anything."""

import dataclasses
import hmac
import json
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from copydesk.vault import Vault
from copydesk_deploy.artifacts.reading import Reading
from copydesk_deploy.layout import layout_of
from copydesk_deploy.plan import DeployPlan, Finding, Options, Status
from copydesk_deploy.planning.arrivals import Arrivals
from copydesk_deploy.planning.departures import departures
from copydesk_deploy.planning.intent import Intent
from copydesk_deploy.planning.merging import Side, edits
from copydesk_deploy.planning.naming import Names
from copydesk_deploy.planning.presenting import in_order, needs, shown
from copydesk_deploy.planning.reconciling import Outcome, Reconciler
from copydesk_deploy.planning.soundness import Inspection
from copydesk_deploy.report import Report
from copydesk_deploy.state import State, notes_of

_WHY_STALE = (
    "This plan was made for another site.",
    "The target is not as it was when this plan was made.",
    "The artifacts have changed since this plan was made.",
)


@dataclass(frozen=True)
class Work:
    state: State
    names: Names
    outcomes: list[Outcome]
    changing: list[Outcome]
    report: Report
    fingerprint: str
    """Its three parts stand for the site, its state, and what is to be done to it."""
    is_strict: bool = False

    def status(self, expected: str | None) -> Status:
        report = self.report
        if expected not in (None, self.fingerprint):
            return "stale"
        if report.problems:
            return "blocked"
        return (
            "conflicted" if report.conflicts else "blocked" if self.is_strict and report.warnings else "ready"
        )

    @property
    def is_deployment(self) -> bool:
        """Whether it does anything that somebody might want to roll back. New ids for rules are not that."""
        return any(map(self._counts, self.outcomes))

    def _counts(self, outcome: Outcome) -> bool:
        intent = outcome.intent
        was, now = (
            notes_of(base).get("override") for base in (self.state.bases.get(intent.id), intent.next_base)
        )
        if outcome.settles_conflict or (intent.next_base and was != now):
            return True
        if outcome.after and outcome.action == "update":
            return bool(edits(outcome.before, outcome.after.document, layout_of(intent.kind)))
        return outcome.action is not None

    def plan(self, expected: str | None, **overruled: Any) -> DeployPlan:
        report, status = self.report, self.status(expected)
        problems = list(report.problems)
        if expected is not None and status == "stale":
            parts = zip(expected.split("."), self.fingerprint.split("."), _WHY_STALE, strict=False)
            why = next((why for was, now, why in parts if was != now), _WHY_STALE[0])
            problems.insert(0, Finding(code="stale_plan", message=f"{why} Plan again."))
        elif status == "blocked" and not problems:
            problems.append(Finding(code="strict", message="There are warnings, and the plan is strict."))
        plan = DeployPlan(
            outcome=status,
            changes=[shown(each, self.state, self.names) for each in self.changing],
            conflicts=report.conflicts,
            problems=problems,
            warnings=report.warnings,
            notes=report.notes,
            evals=report.evals,
            fingerprint=self.fingerprint,
        )
        return dataclasses.replace(plan, **overruled)


def work_for(state: State, vault: Vault, reading: Reading, options: Options, report: Report) -> Work:
    arrivals = Arrivals(state, vault, reading, options, report)
    intents = [*arrivals.intents(), *departures(state, arrivals.matches, report, prunes=options.prune)]
    faulty = {match.id for match in arrivals.matches} - {intent.id for intent in intents}
    work = worked_out(state, vault, intents, options.prefer, report, "the source", faulty, reading.broken)
    return dataclasses.replace(work, is_strict=options.strict)


def worked_out(
    state: State,
    vault: Vault,
    intents: Sequence[Intent],
    prefer: Side | None,
    report: Report,
    source: str,
    faulty: Collection[UUID] = (),
    broken_files: Collection[str] = (),
) -> Work:
    names = Names(state, intents)
    reconciler, outcomes, excused = Reconciler(state, names, prefer, report, source), [], set(faulty)
    for intent in intents:
        disputes = len(report.conflicts)
        if outcome := reconciler.outcome(intent):
            outcomes.append(outcome)
        if outcome is None or len(report.conflicts) > disputes:
            excused.add(intent.id)
    outcomes = _sparing_what_the_kept_need(outcomes, reconciler)
    Inspection(state, vault, names, outcomes, report).run(excused, broken_files)
    key = vault.derive("deploy plans")
    fingerprint = ".".join(
        _digest(key, facts) for facts in ({}, _target_facts(state), _work_facts(outcomes, report))
    )
    return Work(state, names, outcomes, in_order(outcomes, state), report, fingerprint)


def _sparing_what_the_kept_need(outcomes: list[Outcome], reconciler: Reconciler) -> list[Outcome]:
    """A definition that is not deleted after all, because the target has edited it, keeps what it uses."""
    by_id: dict[UUID | None, Outcome] = {each.intent.id: each for each in outcomes}
    kept = [each for each in outcomes if each.after and not each.intent.wanted]
    while kept:
        for needed in needs(kept.pop()):
            doomed = by_id.get(needed)
            if doomed and doomed.old and doomed.action == "delete":
                spared = reconciler.untouched(doomed.intent, doomed.old, reconciler.state.checked(doomed.old))
                by_id[needed] = spared
                kept.append(spared)
    return list(by_id.values())


def _target_facts(state: State) -> dict[str, Any]:
    return {
        "records": {str(key): (each.version, each.modified_at) for key, each in state.records.items()},
        "bases": {str(key): (each.source_id, each.is_created) for key, each in state.bases.items()},
        "groups": {str(key): alias for key, alias in state.groups.items()},
    }


def _work_facts(outcomes: Sequence[Outcome], report: Report) -> dict[str, Any]:
    facts: dict[str, Any] = {"faults": [problem.message for problem in report.problems]}
    for each in outcomes:
        base = each.intent.next_base
        facts[str(each.intent.id)] = (
            base and (base.document, base.source_id, each.intent.needed_secrets, each.intent.plain_secrets),
            each.action
            and (each.after is not each.intent.wanted and each.after and each.after.document, each.action),
        )
    return facts


def _digest(key: bytes, facts: dict[str, Any]) -> str:
    """Keyed, so that a plan fits only its own site, and says nothing of what is on it."""
    return hmac.digest(key, json.dumps(facts, sort_keys=True, default=str).encode(), "sha256").hex()[:32]
