"""Writing Markdown."""

import re
from collections.abc import Iterable, Sequence

_LONGEST_LABEL = 80


def heading(level: int, text: str) -> str:
    return f"{'#' * min(level, 6)} {one_line(text)}" if text.strip() else ""


def paragraph(text: str) -> str:
    """A line such as "# of seats" must not pass for a heading, or for the start of code."""
    return re.sub(r"(?m)^(?=#{1,6}(?:\s|$)|```|~~~)", r"\\", text.strip())


def one_line(text: str) -> str:
    return " ".join(text.split())


def table(rows: Iterable[Sequence[str]]) -> str:
    cells = [[one_line(cell).replace("|", r"\|") for cell in row] for row in rows]
    if not (filled := [row for row in cells if any(row)]):
        return ""
    width = max(map(len, filled))
    head = filled[0] + [""] * (width - len(filled[0]))
    return "\n".join(f"| {' | '.join(row)} |" for row in (head, ["---"] * width, *filled[1:]))


def merged_down(text: str) -> str:
    """What a merged cell says in its later rows. A figure that was repeated would be counted twice."""
    is_label = len(text := one_line(text)) <= _LONGEST_LABEL and re.search(r"[^\W\d]", text.split(" ")[0])
    return text if is_label or not text else "(merged with above)"


def raised(text: str) -> str:
    """10 to the power of 6 must not become 106. A mark such as "st" or "[1]" needs no sign."""
    return f"^{text}" if re.match(r"[-−+]?\d", text) else text
