"""What the rules of a guardrail can look for, and what a test can check."""

from copydesk import Evaluator, Grader, hookimpl
from copydesk_plugins.guardrails.contains import CONTAINS
from copydesk_plugins.guardrails.graders import GRADERS
from copydesk_plugins.guardrails.judge import LLM_JUDGE
from copydesk_plugins.guardrails.matches import REGEX


@hookimpl
def register_evaluators() -> list[Evaluator]:
    return [CONTAINS, REGEX, LLM_JUDGE]


@hookimpl
def register_graders() -> list[Grader]:
    return GRADERS
