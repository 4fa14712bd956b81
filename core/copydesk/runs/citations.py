"""Which of the things that a run's searches found its answer cites."""

import dataclasses
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any

from copydesk.accounts.actor import ReadableSpace
from copydesk.content.items import texts_in

MAX_SOURCES = 200


@dataclass(frozen=True, kw_only=True)
class Retrieved:
    space: ReadableSpace
    path: str
    title: str
    cited: Annotated[bool, "Whether the run's output names it."] = False

    @property
    def reference(self) -> str:
        return self.path if self.space == "site" else f"{self.space}:{self.path}"


def with_citations(sources: Sequence[Retrieved], output: Any) -> list[Retrieved]:
    text = "\n".join(texts_in(output)) if sources else ""
    cited = set()
    # The longest first, so that "/Annual report.pdf" does not also count for "/Annual".
    for source in sorted(sources, key=lambda each: -len(each.path)):
        # In its own space, a run's tools give a page's bare path.
        is_alone = sum(each.path == source.path for each in sources) == 1
        spellings = "|".join(
            map(re.escape, {source.reference, source.path if is_alone else source.reference})
        )
        whole = rf"(?<![\w/:.-])(?:{spellings})(?![\w-]|[./]\w)"
        text, times = re.subn(whole, " ", text)
        if times:
            cited.add(source.reference)
    return [dataclasses.replace(source, cited=source.reference in cited) for source in sources]
