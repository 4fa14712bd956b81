"""Applying a run's rules to the texts of one step."""

import collections
import dataclasses
import logging
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeVar
from uuid import UUID

from copydesk.errors import CopydeskError, DatabaseDown
from copydesk.guardrails.evaluator import Finding, Inspection
from copydesk.guardrails.guardrail import Action, Phase
from copydesk.guardrails.rules import ActiveRule
from copydesk.guardrails.spans import (
    REDACTED,
    Hit,
    Span,
    added,
    located,
    redact,
    texts_of,
    with_literals,
    with_texts,
)

if TYPE_CHECKING:
    from copydesk.providers.model import Model

T = TypeVar("T")

_DEEDS: dict[Action, str] = {"Block": "blocked", "Warn": "flagged", "Redact": "redacted part of"}

log = logging.getLogger(__name__)


class Blocked(CopydeskError):
    code = "blocked"


@dataclass(frozen=True, kw_only=True)
class Verdict:
    """What a rule did."""

    guardrail: str
    rule: str
    phase: Phase
    action: Action
    message: str
    """Fit for any user: it never quotes what was found."""
    reason: str
    """The evaluator's own words, which may."""


@dataclass(frozen=True)
class Guard:
    rules: Sequence[ActiveRule]
    judge: Callable[[UUID | None], "Model"]
    report: Callable[[Verdict], None]

    def rules_for(self, phase: Phase) -> list[ActiveRule]:
        return [rule for rule in self.rules if rule.phase == phase]

    @property
    def withholding(self) -> list[ActiveRule]:
        """The rules that may keep part of a reply from the user."""
        return [rule for rule in self.rules_for("PostGenerate") if rule.action != "Warn"]

    def inspection(self, rule: ActiveRule, text: str) -> Inspection:
        return Inspection(text=text, config=rule.config, model=self.judge)

    def screen(self, phase: Phase, value: T, what: str, before: Any = None) -> T:
        """Return a JSON value, redacted, or raise `Blocked`. What it already held `before` is let through."""
        rules = self.rules_for(phase)
        texts = texts_of(value) if rules else []
        spans: dict[str, list[Span]] = collections.defaultdict(list)
        for rule in rules if texts else ():
            try:
                hits = self._hits(rule, texts)
                if any(hit.finding.span for hit in hits):
                    hits = added(hits, self._hits(rule, texts_of(before)))
            except DatabaseDown:  # It says nothing about the text, which stays withheld.
                raise
            except Exception as error:
                self._could_not_check(rule, what, error)
                continue
            if not hits:
                continue
            is_vague = rule.action == "Redact" and not all(hit.finding.span for hit in hits)
            action = "Block" if is_vague else rule.action
            message = f"The rule {rule.name!r} {_DEEDS[action]} {what}."
            self._act(rule, action, message, next((h.finding.reason for h in hits if h.finding.reason), ""))
            for text, finding in hits:
                if finding.span and action == "Redact":
                    spans[text].append(finding.span)
        screened: T = with_texts(value, lambda text: redact(text, spans.get(text, ()))) if spans else value
        return screened

    def screen_literals(self, phase: Phase, text: str, what: str) -> str:
        """Check the JSON strings in a text as they read, since an escape can hide a word or its edge."""
        local = dataclasses.replace(self, rules=[rule for rule in self.rules if rule.evaluator.settled])
        return with_literals(text, lambda literals: local.screen(phase, literals, what))

    def mask(self, arguments: dict[str, Any]) -> dict[str, Any]:
        """Hide from a call that is shown what a reply could not hold: all, if only a judge could say."""
        rules = self.withholding
        if not all(rule.evaluator.settled for rule in rules):
            return {}

        def masked(text: str) -> str:
            try:
                found = [hit.finding.span for rule in rules for hit in self._hits(rule, [text])]
            except Exception:
                return REDACTED
            return redact(text, [span or (0, len(text)) for span in found])

        shown: dict[str, Any] = with_texts(arguments, masked)
        return shown

    def _hits(self, rule: ActiveRule, texts: Sequence[str]) -> list[Hit]:
        def find(text: str) -> Iterable[Finding]:
            return rule.evaluator.find(self.inspection(rule, text))

        if rule.evaluator.settled or len(texts) < 2:
            return [Hit(text, finding) for text in texts for finding in find(text)]
        return located(texts, find)  # It judges texts as wholes, perhaps for a model call each.

    def _could_not_check(self, rule: ActiveRule, what: str, error: Exception) -> None:
        if not isinstance(error, CopydeskError):
            log.error("The evaluator %s failed.", rule.evaluator.id, exc_info=error)
        action: Action = "Warn" if rule.action == "Warn" else "Block"
        outcome = "" if action == "Warn" else ", so it was blocked"
        message = (
            f"The rule {rule.name!r} could not check {what}{outcome}. An admin can see why in the audit log."
        )
        self._act(rule, action, message, str(error))

    def _act(self, rule: ActiveRule, action: Action, message: str, reason: str) -> None:
        self.report(
            Verdict(
                guardrail=rule.guardrail,
                rule=rule.name,
                phase=rule.phase,
                action=action,
                message=message,
                reason=reason,
            )
        )
        if action == "Block":
            raise Blocked(message)
