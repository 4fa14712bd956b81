"""What the model asks the browser to do on a page."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from copydesk import InvalidInput

MAX_STEPS = 20
MAX_CHARACTERS = 5000

_ACTIONS = {
    "click": "click",
    "fill": "fill",
    "type": "fill",
    "select": "fill",
    "press": "press",
    "wait": "wait",
}
_STEP = re.compile(r"\s*(\w+)[:\s]\s*(.*)", re.DOTALL)
_FILLING = re.compile(r"((?:\[[^\[\]]*\]|[^=\[])+)=(.*)", re.DOTALL)  # A selector may have = in brackets.
_VALID = (
    'Write "click TARGET", "fill TARGET = TEXT", "press KEY", "wait TEXT" or "wait SECONDS".'
    " A target is a label, visible text or a CSS selector."
)


class BrowserStep(NamedTuple):
    action: str
    target: str
    text: str = ""


def parsed_steps(written: Sequence[str]) -> list[BrowserStep]:
    if len(written) > MAX_STEPS or any(len(step) > MAX_CHARACTERS for step in written):
        raise InvalidInput(f"A call may have {MAX_STEPS} steps of {MAX_CHARACTERS:,} characters each.")
    return [_parsed(number, step) for number, step in enumerate(written, 1)]


def _parsed(number: int, written: str) -> BrowserStep:
    found = _STEP.fullmatch(written)
    action = _ACTIONS.get(found[1].lower()) if found else None
    if found and action == "fill":
        if (filling := _FILLING.fullmatch(found[2])) and _unquoted(filling[1]):
            return BrowserStep(action, _unquoted(filling[1]), _unquoted(filling[2]))
    elif found and action:
        rest = found[2].removeprefix("for ") if action == "wait" else found[2]
        if target := _unquoted(rest):
            return BrowserStep(action, target)
    raise InvalidInput(f"Step {number} is not understood, so nothing was done. {_VALID}")


def _unquoted(text: str) -> str:
    text = text.strip()
    return text[1:-1] if len(text) > 1 and text[0] == text[-1] and text[0] in "\"'" else text
