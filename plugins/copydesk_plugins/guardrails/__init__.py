"""What the rules of a guardrail can look for."""

from copydesk import Evaluator, hookimpl
from copydesk_plugins.guardrails.contains import CONTAINS
from copydesk_plugins.guardrails.judge import LLM_JUDGE
from copydesk_plugins.guardrails.matches import REGEX


@hookimpl
def register_evaluators() -> list[Evaluator]:
    return [CONTAINS, REGEX, LLM_JUDGE]
