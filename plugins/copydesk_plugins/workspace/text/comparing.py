"""How a file's text differs between versions."""

import difflib
import itertools
from collections.abc import Iterator, Sequence

from rapidfuzz.distance import Levenshtein

from copydesk import InvalidInput

from ..paths import tidy
from .reading import Owner, text_of

MAX_CHANGED_LINES = 20_000

_NOW = ("", "now", "current", "latest", "head")

_Opcode = tuple[str, int, int, int, int]


def comparison(owner: Owner, path: str, version: str, to: str) -> str:
    """A unified diff, or why there is none."""
    old, new = (None if each.strip().lower() in _NOW else each.strip() for each in (version, to))
    if old is None and new is None:
        raise InvalidInput("Give the id of a version. list_versions shows them.")
    if diff := unified(text_of(owner, path, old), text_of(owner, path, new)):
        return f"--- {tidy(path)} ({old or 'now'})\n+++ {tidy(path)} ({new or 'now'})\n{diff}"
    if owner.workspace.read(path, old) == owner.workspace.read(path, new):
        return "They are the same."
    return "Their text is the same. They differ in something else, such as formatting or line ends."


def unified(before: str, after: str) -> str:
    old, new = before.splitlines(), after.splitlines()
    lines = []
    for group in _Alignment(old, new).get_grouped_opcodes():
        first, last = group[0], group[-1]
        lines.append(f"@@ -{_range(first[1], last[2])} +{_range(first[3], last[4])} @@")
        for tag, old_start, old_end, new_start, new_end in group:
            lines += [f"{' ' if tag == 'equal' else '-'}{line}" for line in old[old_start:old_end]]
            if tag != "equal":
                lines += [f"+{line}" for line in new[new_start:new_end]]
    return "\n".join(lines)


class _Alignment(difflib.SequenceMatcher[str]):
    """difflib's grouping over RapidFuzz's matching, since its own takes minutes on a long table."""

    def __init__(self, old: Sequence[str], new: Sequence[str]) -> None:
        super().__init__()
        self.opcodes = list(_opcodes(old, new))


def _opcodes(old: Sequence[str], new: Sequence[str]) -> Iterator[_Opcode]:
    numbers: dict[str, int] = {}
    a, b = ([numbers.setdefault(line, len(numbers)) for line in side] for side in (old, new))
    changed = Levenshtein.distance(a, b, score_cutoff=MAX_CHANGED_LINES, score_hint=64)
    if changed > MAX_CHANGED_LINES:
        raise InvalidInput(f"They differ in more than {MAX_CHANGED_LINES:,} lines, too many to compare.")
    found = Levenshtein.opcodes(a, b, score_hint=changed)
    for is_equal, run in itertools.groupby(found, lambda opcode: opcode.tag == "equal"):
        parts = list(run)
        first, last = parts[0], parts[-1]
        yield (
            "equal" if is_equal else "replace",
            first.src_start,
            last.src_end,
            first.dest_start,
            last.dest_end,
        )


def _range(start: int, end: int) -> str:
    return f"{start + 1 if end > start else start},{end - start}"
