"""The `contains` evaluator."""

import itertools
import re
from dataclasses import dataclass
from typing import Annotated

from marshmallow import ValidationError
from marshmallow.validate import Length, Regexp

from copydesk import Evaluator, Finding, Inspection
from copydesk_plugins.guardrails.folding import JOINING, Folded, fold
from copydesk_plugins.guardrails.patterns import find_spans


@dataclass(frozen=True, kw_only=True)
class ContainsConfig:
    search_pattern: Annotated[
        str,
        Length(1, 1000),
        Regexp(r"\s*\S", error="Must hold more than spaces."),
        "A word or phrase, taken literally.",
    ]
    ignore_case: bool = True

    def __post_init__(self) -> None:
        if not fold(self.search_pattern, False).strip():
            raise ValidationError("Must hold something that can be seen.", "searchPattern")


def _find(inspection: Inspection) -> list[Finding]:
    import regex

    config: ContainsConfig = inspection.config
    phrase = fold(config.search_pattern, config.ignore_case)
    # A space at either end of the phrase is meant: " art " is not in "party".
    before, after = (r"\s" if edge.isspace() else "" for edge in (phrase[0], phrase[-1]))
    pattern = regex.compile(before + r"\s++".join(map(re.escape, phrase.split())) + after)
    folded = Folded(inspection.text, config.ignore_case)
    spans = dict.fromkeys(folded.original_span(*span) for span in find_spans(pattern, folded.text))
    return [Finding(span=span, reason="The text contains the phrase.") for span in spans]


def _settled(inspection: Inspection, earlier: int) -> int:
    """Hold back as many letters as the phrase has, and one more: the last may yet get an accent."""
    import regex

    config: ContainsConfig = inspection.config
    count = len("".join(fold(config.search_pattern, config.ignore_case).split()))
    from_the_end = regex.finditer(rf"(?r)[^\s{JOINING}]", inspection.text, pos=earlier)
    first_held = next(itertools.islice(from_the_end, count, None), None)
    return first_held.start() if first_held else earlier


CONTAINS = Evaluator(
    id="contains",
    name="Contains a phrase",
    description="Finds a word or phrase, however it is spaced or wrapped.",
    config=ContainsConfig,
    find=_find,
    settled=_settled,
)
