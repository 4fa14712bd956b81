"""Showing what others wrote. None of it is markup, and none of it may steer the terminal."""

import re

from textual.content import Content
from textual.style import Style

_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")
_LINE_ENDS = re.compile("\r\n?")


def harmless(text: str) -> str:
    return _CONTROLS.sub("\ufffd", _LINE_ENDS.sub("\n", text))


def plain(text: object, style: str = "") -> Content:
    """Textual would read a bare string as markup."""
    content = Content(harmless(str(text)))
    return content.stylize(style) if style else content


def muted(text: object) -> Content:
    return plain(text, "$text-muted")


def one_line(text: str, most: int = 200) -> str:
    line = " ".join(text[: 10 * most].split())
    return line if len(line) <= most else f"{line[: most - 1]}…"


def clicking(action: str, argument: str) -> Style:
    """Has a click call one of the app's actions."""
    return Style.from_meta({"@click": f"app.{action}({argument!r})"})


def is_web_address(address: str) -> bool:
    return bool(re.fullmatch(r"https?://[!-~]+", address, re.IGNORECASE))


def link(address: str) -> Content:
    return plain(address).stylize(clicking("open_link", address))


def size(count: int) -> str:
    if count < 1000:
        return f"{count} B"
    return f"{count / 1e3:.0f} kB" if count < 1_000_000 else f"{count / 1e6:.1f} MB"
