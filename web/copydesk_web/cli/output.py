"""Results go to standard output, and everything else to standard error."""

import contextlib
import json
import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from copydesk.merging.diff import Hunk, Span

# Pages and models write much of what is printed, and must not steer the terminal.
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


def harmless(text: str) -> str:
    return _CONTROLS.sub("\ufffd", text)


def show(text: str = "", *, end_line: bool = True) -> None:
    click.echo(harmless(text), nl=end_line)


def tell(text: str) -> None:
    click.echo(harmless(text), err=True)


def print_json(document: Any) -> None:
    import orjson

    with contextlib.suppress(TypeError):  # Such as a number beyond 64 bits.
        if (quick := orjson.dumps(document, option=orjson.OPT_INDENT_2)).isascii():
            return click.echo(quick.decode())
    return click.echo(json.dumps(document, indent=2))


def show_table(rows: Sequence[Sequence[str]], empty: str) -> None:
    if not rows:
        tell(empty)
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        show("  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip())


def hunk_lines(hunk: "Hunk") -> list[str]:
    """The marks say what the colours do, for a log that has none."""
    first, *rest = "".join(map(_marked, hunk.spans)).rstrip("\n").split("\n")
    return [f"{hunk.line:>5}  {first}", *(f"{'':7}{line}".rstrip() for line in rest)]


def _marked(span: "Span") -> str:
    text = harmless(span.text.replace("\r", "␍"))
    if span.kind == "same":
        return text
    marks, colour = ("[-{}-]", "red") if span.kind == "removed" else ("{{+{}+}}", "green")
    # Line by line, so that no line of a long passage looks unchanged. A bare line end is marked too.
    lines = text.split("\n") if text.strip("\n") else [text]
    return "\n".join(click.style(marks.format(line), fg=colour) if line else "" for line in lines)
