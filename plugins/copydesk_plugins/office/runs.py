"""The text of a paragraph of Word (`w:p`) or DrawingML (`a:p`), which its editor has split into runs at will.

Elements are lxml's. Tabs and line breaks read as "\\t" and "\\n", and are written from them.
Tracked changes read as accepted. A text box within a paragraph has paragraphs of its own.
"""

import bisect
import copy
import itertools
import re
from collections.abc import Callable, Iterator
from typing import Any

W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
A = "{http://schemas.openxmlformats.org/drawingml/2006/main}"

_SPACE = "{http://www.w3.org/XML/1998/namespace}space"
_TEXTS = (f"{W}t", f"{A}t")
_SIGNS = {f"{W}tab": "\t", f"{W}br": "\n", f"{W}cr": "\n", f"{W}noBreakHyphen": "-", f"{A}br": "\n"}
_UNREAD = {f"{W}{name}" for name in ("p", "pPr", "rPr", "del", "moveFrom", "drawing", "pict", "object", "rt")}
_UNREAD.add("{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback")
_ALIKE = {sign: f"[{signs}]" for signs in (" \xa0\u202f", "'‘’", '"“”') for sign in signs}


def text_of(paragraph: Any) -> str:
    return "".join(map(_text, _pieces(paragraph)))


def literal(text: str, *, match_case: bool = True, whole_word: bool = False) -> re.Pattern[str]:
    """Finds this text, whichever kinds of space and quotation mark the editor made of it."""
    pattern = "".join(_ALIKE.get(sign) or re.escape(sign) for sign in text)
    return re.compile(
        rf"(?<!\w){pattern}(?!\w)" if whole_word else pattern, 0 if match_case else re.IGNORECASE
    )


def replace(
    paragraph: Any, pattern: re.Pattern[str], new: str | Callable[[re.Match[str]], str | None]
) -> int:
    """Replace each match, and count them. A function may leave one alone by returning None.

    New text is never a template. It takes the format of the first character that it replaces.
    """
    pieces = list(_pieces(paragraph))
    texts = list(map(_text, pieces))
    starts = [0, *itertools.accumulate(map(len, texts))]
    edits = [
        (match, text)
        for match in pattern.finditer("".join(texts))
        if match[0] and (text := new if isinstance(new, str) else new(match)) is not None
    ]
    changed = set()
    for match, text in reversed(edits):
        first = bisect.bisect_right(starts, match.start()) - 1
        for index in range(first, bisect.bisect_left(starts, match.end())):
            start, end = max(match.start() - starts[index], 0), match.end() - starts[index]
            texts[index] = texts[index][:start] + (text if index == first else "") + texts[index][end:]
            changed.add(index)
    for index in changed:
        _write(pieces[index], texts[index])
    return len(edits)


def isolate(paragraph: Any, start: int, end: int) -> list[Any]:
    """Split runs so that these characters of `text_of` have runs of their own, and return those."""
    for offset in (start, end):
        _split_at(paragraph, offset)
    runs: list[Any] = []
    for piece, at in _placed(paragraph):
        if start <= at < end and _text(piece) and piece.tag != f"{A}br" and piece.getparent() not in runs:
            runs.append(piece.getparent())
    return runs


def _pieces(parent: Any) -> Iterator[Any]:
    for child in parent:
        if child.tag in _TEXTS or (child.tag in _SIGNS and child.get(f"{W}type") not in ("page", "column")):
            yield child
        elif child.tag not in _UNREAD:
            yield from _pieces(child)


def _placed(paragraph: Any) -> list[tuple[Any, int]]:
    pieces = list(_pieces(paragraph))
    return list(zip(pieces, itertools.accumulate((len(_text(p)) for p in pieces), initial=0), strict=False))


def _text(piece: Any) -> str:
    return _SIGNS.get(piece.tag) or piece.text or ""


def _split_at(paragraph: Any, offset: int) -> None:
    for piece, at in _placed(paragraph):
        text = _text(piece)
        if not at <= offset < at + len(text) or piece.tag == f"{A}br":
            continue
        run = piece.getparent()
        index = run.index(piece)
        earlier = [child for child in run[:index] if not str(child.tag).endswith(("}rPr", "}pPr"))]
        if earlier or offset > at:
            head = copy.deepcopy(run)
            for child in earlier:
                run.remove(child)
            del head[index + (offset > at) :]
            run.addprevious(head)
            if offset > at:
                _set(head[index], text[: offset - at])
                _set(piece, text[offset - at :])
        return


def _set(piece: Any, text: str) -> None:
    piece.text = text
    if piece.tag == f"{W}t":
        piece.set(_SPACE, "preserve")


def _write(piece: Any, text: str) -> None:
    (_write_word if piece.tag.startswith(W) else _write_drawing)(piece, text)


def _write_word(piece: Any, text: str) -> None:
    run = piece.getparent()
    for part in filter(None, re.split("([\t\n])", text)):
        element = run.makeelement(W + {"\t": "tab", "\n": "br"}.get(part, "t"))
        if element.tag == f"{W}t":
            _set(element, part)
        piece.addprevious(element)
    run.remove(piece)
    if all(child.tag == f"{W}rPr" for child in run):
        run.getparent().remove(run)


def _write_drawing(piece: Any, text: str) -> None:
    """Here a run holds one text, and a line break stands between runs."""
    old = piece if piece.tag == f"{A}br" else piece.getparent()
    for part in filter(None, re.split("(\n)", text)):
        element = old.makeelement(f"{A}br" if part == "\n" else f"{A}r")
        element.extend(copy.deepcopy(each) for each in old.findall(f"{A}rPr"))
        if part != "\n":
            element.append(old.makeelement(f"{A}t"))
            element[-1].text = part
        old.addprevious(element)
    old.getparent().remove(old)
