"""What one document may cost."""

from collections.abc import Iterable

from copydesk import InvalidInput

MAX_FILE_BYTES = 100_000_000
MAX_UNPACKED_BYTES = 200_000_000
MAX_PACKING = 100
MAX_CHARACTERS = 4_900_000  # A page holds five million, with its title.
MAX_MEMORY_BYTES = 1_000_000_000
MAX_CPU_SECONDS = 60


def check_size(size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise InvalidInput(f"It is larger than {MAX_FILE_BYTES // 1_000_000} MB. Split it.")


def check_length(characters: int) -> None:
    if characters > MAX_CHARACTERS:
        raise InvalidInput(f"It holds more than {MAX_CHARACTERS:,} characters of text. Split it.")


def joined(blocks: Iterable[str]) -> str:
    """Paragraphs as one text. Reading stops as soon as there is too much of it."""
    kept, length = [], 0
    for block in filter(str.strip, blocks):
        kept.append(block)
        check_length(length := length + len(block) + 2)
    return "\n\n".join(kept)
