"""Counts, sizes and times, as the tools and the command give them."""

from datetime import datetime

from copydesk import InvalidInput, WorkspaceFile


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def size(length: int) -> str:
    if length < 1000:
        return count(length, "byte")
    return f"{length / 1000:.0f} kB" if length < 999_500 else f"{length / 10**6:,.1f} MB"


def moment(at: datetime) -> str:
    return f"{at:%Y-%m-%d %H:%M} UTC"


def described(file: WorkspaceFile) -> str:
    return f"{file.path} ({size(file.size)}, {moment(file.modified)})"


def require_page(number: int, last: int) -> None:
    if not 1 <= number <= max(last, 1):
        raise InvalidInput(f"Pages go from 1 to {last:,}." if last > 1 else "There is only page 1.")


def page_note(number: int, last: int) -> str:
    more = f"Call again with page={number + 1} for more." if number < last else "This is the end."
    return f"[Page {number} of {last}. {more}]"
