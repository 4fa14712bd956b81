"""Graders of the reply's text."""

from dataclasses import dataclass
from typing import Annotated

from marshmallow.validate import Length

from copydesk import CopydeskError, Grade, Grader, Submission
from copydesk_plugins.guardrails.contains import ContainsConfig
from copydesk_plugins.guardrails.folding import fold
from copydesk_plugins.guardrails.graders.wording import quoted
from copydesk_plugins.guardrails.matches import RegexConfig
from copydesk_plugins.guardrails.patterns import MAX_SECONDS, compile_pattern


@dataclass(frozen=True, kw_only=True)
class ExactConfig:
    expected_value: Annotated[str, Length(max=200_000), "Space at either end does not count."]
    ignore_case: bool = True


def _equals(submission: Submission) -> Grade:
    config: ExactConfig = submission.config
    said, expected = submission.text.strip(), config.expected_value.strip()
    if fold(said, config.ignore_case) == fold(expected, config.ignore_case):
        return Grade(True, f"The reply is {quoted(said)}.")
    return Grade(False, f"The reply is {quoted(said)}, not {quoted(expected)}.")


def _contains(submission: Submission) -> Grade:
    config: ContainsConfig = submission.config
    phrase = config.search_pattern
    if submission.evaluate("contains", {"searchPattern": phrase, "ignoreCase": config.ignore_case}):
        return Grade(True, f"The reply contains {quoted(phrase)}.")
    return Grade(False, f"The reply lacks {quoted(phrase)}.")


def _matches(submission: Submission) -> Grade:
    config: RegexConfig = submission.config
    pattern = compile_pattern(config.pattern, config.flags)
    try:
        # Not the evaluator, which passes over empty matches such as those of `^(?!Sorry)`.
        match = pattern.search(submission.text, concurrent=True, timeout=MAX_SECONDS)
    except (TimeoutError, MemoryError) as error:
        raise CopydeskError(
            f"The pattern took more than {MAX_SECONDS:g} s. Simplify it: look for a repeat inside a repeat."
        ) from error
    if match:
        return Grade(True, f"The pattern matches {quoted(match[0])}.")
    return Grade(False, f"Nothing in the reply matches {config.pattern:.120}")


EXACT_MATCH = Grader(
    id="exact-match",
    name="Equals a text",
    description="The whole reply is the expected one.",
    config=ExactConfig,
    grade=_equals,
)
CONTAINS = Grader(
    id="contains",
    name="Contains a phrase",
    description="The reply holds a word or phrase, however it is spaced or wrapped.",
    config=ContainsConfig,
    grade=_contains,
)
REGEX = Grader(
    id="regex",
    name="Matches a pattern",
    description="A regular expression matches somewhere in the reply.",
    config=RegexConfig,
    grade=_matches,
)
