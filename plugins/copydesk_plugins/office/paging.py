"""Long results in pages, each of which says how to get the next."""

from collections.abc import Iterable, Iterator, Sequence

from copydesk import InvalidInput

PAGE_CHARACTERS = 11_500
"""Leaves room for the last line, and for a short heading."""
MAX_WARNINGS = 20

_LONGEST_WARNING = 500


def paged(blocks: Iterable[str], page: int = 1, *, between: str = "\n") -> str:
    """One page of the blocks, counted from 1. Only a block that is longer than a page is divided."""
    pages = pages_of(blocks, between=between)
    if not 1 <= page <= len(pages):
        raise InvalidInput(f"There is no page {page}. The pages go from 1 to {len(pages)}.")
    if len(pages) == 1:
        return pages[0]
    onward = f" Call again with page={page + 1} for more." if page < len(pages) else ""
    return f"{pages[page - 1]}\n\n[Page {page} of {len(pages)}.{onward}]"


def pages_of(blocks: Iterable[str], *, between: str = "\n", size: int = PAGE_CHARACTERS) -> list[str]:
    """At least one, though it may be empty."""
    pages: list[list[str]] = [[]]
    room = size
    for block in blocks:
        for piece in _pieces(block, size):
            if len(piece) > room:
                pages.append([])
                room = size
            pages[-1].append(piece)
            room -= len(piece) + len(between)
    return [between.join(page) for page in pages]


def with_warnings(said: str, warnings: Sequence[str]) -> str:
    """What a tool says once it has written a file, which cannot be asked for again by page."""
    lines = [said, *(f"Warning: {each[:_LONGEST_WARNING]}" for each in warnings[:MAX_WARNINGS])]
    if len(warnings) > MAX_WARNINGS:
        lines.append(f"There are {len(warnings) - MAX_WARNINGS} more warnings.")
    return "\n".join(lines)


def _pieces(block: str, size: int) -> Iterator[str]:
    """Divided after a line if it can be, else after a word."""
    start = 0
    while len(block) - start > size:
        breaks = (block.rfind(gap, start + size // 2, start + size) + 1 for gap in "\n ")
        end = next(filter(None, breaks), start + size)
        yield block[start:end]
        start = end
    yield block[start:]
