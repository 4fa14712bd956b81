"""What differs between writing systems."""

import re
import unicodedata

UNSPACED = "\u3001-\u30ff\u3400-\u9fff\uf900-\ufaff\uff01-\uff9f\U00020000-\U0003ffff"
"""Chinese and Japanese, which set no space between words."""
FULL_STOPS = ".!?…。！？।؟۔։።"
CLOSERS = "\"'”“’»)）」』*_"
ENDS_SENTENCE = re.compile(f"[{FULL_STOPS}:：][{CLOSERS}]{{0,4}}$")
_UNSPACED_PAIR = re.compile(f"[{UNSPACED}]{{2}}")


def columns(text: str) -> int:
    """How wide an editor shows it."""
    if text.isascii():
        return len(text)
    return sum(
        0 if unicodedata.combining(each) else 1 + (unicodedata.east_asian_width(each) in "WF")
        for each in text
    )


def space_between(left: str, right: str) -> str:
    """What joins two lines or sentences."""
    return "" if _UNSPACED_PAIR.match(left[-1:] + right[:1]) else " "


def joined(parts: list[str]) -> str:
    spaces = ["", *map(space_between, parts, parts[1:])]
    return "".join(space + part for space, part in zip(spaces, parts, strict=True))


def likeness(old: str, new: str) -> float:
    """The share of the old text's runs of three characters that the new one has too."""
    before, after = (
        {text[n : n + 3] for n in range(len(text) - 2)} for text in (old.casefold(), new.casefold())
    )
    return len(before & after) / len(before) if before else 1
