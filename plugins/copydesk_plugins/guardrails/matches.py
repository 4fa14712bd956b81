"""The `regex` evaluator."""

import re
from dataclasses import dataclass
from typing import Annotated

from marshmallow.validate import Length

from copydesk import Evaluator, Finding, Inspection
from copydesk_plugins.guardrails.patterns import MAX_LENGTH, check_pattern, compile_pattern, find_spans
from copydesk_plugins.guardrails.unfinished import settled_in


@dataclass(frozen=True, kw_only=True)
class RegexConfig:
    pattern: Annotated[str, Length(1, MAX_LENGTH), "A regular expression."]
    ignore_case: bool = True
    multiline: Annotated[bool, "Whether ^ and $ match at each line."] = False

    def __post_init__(self) -> None:
        check_pattern(self.pattern, "pattern")

    @property
    def flags(self) -> int:
        return re.IGNORECASE * self.ignore_case | re.MULTILINE * self.multiline


def _find(inspection: Inspection) -> list[Finding]:
    config: RegexConfig = inspection.config
    spans = find_spans(compile_pattern(config.pattern, config.flags), inspection.text)
    return [Finding(span=span, reason="The text matches the pattern.") for span in spans]


def _settled(inspection: Inspection, earlier: int) -> int:
    config: RegexConfig = inspection.config
    return settled_in(config.pattern, config.flags, inspection.text, earlier)


REGEX = Evaluator(
    id="regex",
    name="Matches a pattern",
    description="Finds whatever a regular expression matches.",
    config=RegexConfig,
    find=_find,
    settled=_settled,
)
