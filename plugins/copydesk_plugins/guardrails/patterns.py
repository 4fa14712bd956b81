"""Running a regular expression that a user wrote, without letting it hang or exhaust the process."""

import functools
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from marshmallow import ValidationError

from copydesk import CopydeskError, InvalidInput

if TYPE_CHECKING:
    from regex import Pattern

MAX_LENGTH = 2000
MAX_DEPTH = 100
MAX_PARTS = 5000
MAX_SECONDS = 2.0

# Both can take a gigabyte in a second, and .NET has neither.
_REFUSED = {"CallGroup": "recursion", "Fuzzy": "fuzzy matching"}
_SUBTRACTION = re.compile(r"(?<!\\)\[(?:\\.|[^]\\])*-\[(?!:)(?:\\.|[^]\\])+\]\]")


@functools.lru_cache(maxsize=256)
def compile_pattern(source: str, flags: int = 0) -> "Pattern[str]":
    """Raise `InvalidInput` if the pattern is malformed, or too costly to compile. Flags are those of `re`."""
    import regex

    if len(source) > MAX_LENGTH:
        raise InvalidInput(f"The pattern is longer than {MAX_LENGTH:,} characters. Split it into several.")
    if _SUBTRACTION.search(source):  # The library would read it as something else, and say nothing.
        raise InvalidInput("The pattern subtracts one class from another. Write (?![b])[a] for [a-[b]].")
    try:
        if _parts(_parse(source, flags)) > MAX_PARTS:
            raise InvalidInput(
                f"The pattern has more than {MAX_PARTS:,} parts once its repeats are written out."
                " Use smaller counts, or fewer repeats inside each other."
            )
        return regex.compile(source, flags, cache_pattern=False)
    except InvalidInput:
        raise
    except RecursionError as error:
        raise _too_deep() from error
    except Exception as error:  # The library lets several other kinds out, besides its own.
        raise InvalidInput(f"The pattern is not a regular expression: {error}.") from error


def check_pattern(source: str, field: str) -> None:
    """For the `__post_init__` of a config: makes an unusable pattern a fault of its field."""
    try:
        compile_pattern(source)
    except InvalidInput as error:
        raise ValidationError({field: [error.message]}) from error


def find_spans(pattern: "Pattern[str]", text: str) -> list[tuple[int, int]]:
    """Where each match that is not empty starts and ends. Other threads run meanwhile."""
    try:
        matches = pattern.finditer(text, concurrent=True, timeout=MAX_SECONDS)
        return [match.span() for match in matches if match.end() > match.start()]
    except (TimeoutError, MemoryError) as error:
        # The message leaves the pattern out: it may spell the very thing that is kept secret.
        raise CopydeskError(
            f"A pattern could not be checked against {len(text):,} characters within {MAX_SECONDS:g} s."
            " Simplify it: a repeat inside a repeat, or .* at its start, is the usual cause.",
            code="pattern_timeout",
        ) from error


def _parse(source: str, flags: int) -> Any:
    """The library's own reading of the pattern. It is not public, but any other could be fooled."""
    import regex

    core = vars(regex)["_regex_core"]
    while True:
        reader, info = core.Source(source), core.Info(flags, chr)
        info.guess_encoding = regex.UNICODE
        reader.ignore_space = bool(info.flags & regex.VERBOSE)
        reader.use_unicode_space(bool(info.flags & regex.VERSION1))
        try:
            return core._parse_pattern(reader, info)
        except core._UnscopedFlagSet:
            flags = info.global_flags


def _parts(node: Any, depth: int = 0) -> int:
    """The size when compiled. The compiler copies a repeat's body for each time that it must match."""
    if depth > MAX_DEPTH:
        raise _too_deep()
    if feature := _REFUSED.get(type(node).__name__):
        raise InvalidInput(f"The pattern uses {feature}, which is not supported. Write it without.")
    copies: int = getattr(node, "min_count", 0) + 1
    return 1 + copies * sum(_parts(child, depth + 1) for child in _children(node))


def _children(node: Any) -> Iterator[Any]:
    for value in vars(node).values():
        held = value if isinstance(value, list | tuple) else [value]
        yield from (each for each in held if hasattr(each, "fix_groups"))


def _too_deep() -> InvalidInput:
    return InvalidInput("The pattern has too many groups inside each other. Flatten it.")
