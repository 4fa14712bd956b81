"""Letting a reply stream without leaking what a rule will go on to find in it."""

from collections.abc import Callable

from copydesk.guardrails.guard import Guard
from copydesk.guardrails.spans import Span, merged, redact

# Each look reads the whole reply, so looks are spaced out as it grows.
_GROWTH_BETWEEN_LOOKS = 1.02


class Gate:
    """Passes on only the beginning that no later text can put in doubt."""

    def __init__(self, guard: Guard, on_text: Callable[[str], None], *, streams: bool = True) -> None:
        self._guard = guard
        self._rules = guard.withholding
        self._on_text = on_text
        self._is_open = streams and all(rule.evaluator.settled for rule in self._rules)
        self._settled = [0] * len(self._rules)
        self._text = self._sent = ""
        self._next_look = 0.0

    def feed(self, piece: str) -> None:
        if not self._rules:
            self._on_text(piece)
        elif self._is_open:
            self._text += piece
            if len(self._text) >= self._next_look:
                self._next_look = len(self._text) * _GROWTH_BETWEEN_LOOKS
                self._send(self._safe_beginning())

    def finish(self, screened: str) -> None:
        """Pass on the rest, given the whole reply as the rules left it."""
        if self._rules:
            if not screened.startswith(self._sent):  # A provider may trim what it streamed.
                self._sent, screened = self._sent.lstrip(), screened.lstrip()
            self._send(screened)

    def _send(self, text: str) -> None:
        if len(text) > len(self._sent) and text.startswith(self._sent):
            self._on_text(text[len(self._sent) :])
            self._sent = text

    def _safe_beginning(self) -> str:
        spans: list[Span] = []
        ends = []
        try:
            for number, rule in enumerate(self._rules):
                inspection = self._guard.inspection(rule, self._text)
                assert rule.evaluator.settled
                self._settled[number] = rule.evaluator.settled(inspection, self._settled[number])
                for finding in rule.evaluator.find(inspection):
                    if finding.span and rule.action == "Redact":
                        spans.append(finding.span)
                    else:
                        ends.append(finding.span[0] if finding.span else 0)
        except Exception:  # The check of the whole reply will meet this too, and report it.
            self._is_open = False
            return ""
        end = min([*self._settled, *ends])
        end = next((start for start, stop in merged(spans) if start < end < stop), end)
        return redact(self._text[:end], [span for span in spans if span[1] <= end])
