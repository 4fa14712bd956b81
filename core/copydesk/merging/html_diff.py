"""Two pieces of safe HTML as one, with `ins` and `del` marks. Every tag in it comes from one of the two."""

import html
import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from copydesk.merging.edits import find_edits, find_word_edits, split_words
from copydesk.merging.html_tree import Node, parse

GAP = '<p class="gap">⋯</p>'
_LEAST_LIKENESS = 45
_LOOK_AHEAD = 4
_COMPARED = 400


class Marked(NamedTuple):
    html: str
    has_more_context: bool
    is_same: bool


class _Word(NamedTuple):
    html: str
    within: tuple[tuple[str, str], ...]
    """The start and end tags of the inline elements around it."""


def html_diff(before: str, after: str, context: int) -> Marked:
    """Of the blocks that are the same, only `context` are kept on each side of an edit."""
    old, new = parse(before), parse(after)
    blocks = list(_blocks(old, new))
    edited = [number for number, (_, is_edited) in enumerate(blocks) if is_edited]
    near = {
        n
        for number in edited
        for n in range(max(number - context, 0), min(number + context + 1, len(blocks)))
    }
    runs = itertools.groupby(range(len(blocks)), near.__contains__)
    marked = "".join("".join(blocks[n][0] for n in run) if is_near else GAP for is_near, run in runs)
    return Marked(marked, has_more_context=len(near) < len(blocks), is_same=not edited)


def _blocks(old: Sequence[Node], new: Sequence[Node]) -> Iterator[tuple[str, bool]]:
    position = shift = 0
    for edit in find_edits([node.html for node in old], [node.html for node in new]):
        yield from ((node.html, False) for node in old[position : edit.start])
        added = new[edit.start + shift : edit.start + shift + len(edit.tokens)]
        for was, now in _pairs(old[edit.start : edit.end], added):
            block = _paired(was, now)
            yield block, "<ins>" in block or "<del>" in block  # Not if it was only wrapped anew.
        position, shift = edit.end, shift + len(edit.tokens) - (edit.end - edit.start)
    yield from ((node.html, False) for node in old[position:])


def _pairs(old: Sequence[Node], new: Sequence[Node]) -> Iterator[tuple[Node | None, Node | None]]:
    """Each old block with the new one that it became, if any."""
    from rapidfuzz import fuzz

    if [node.tag for node in old] == [node.tag for node in new]:
        yield from zip(old, new, strict=True)
        return
    position = 0
    for node in old:
        likeness = {
            number: fuzz.ratio(node.html[:_COMPARED], other.html[:_COMPARED])
            for number, other in enumerate(new[position : position + _LOOK_AHEAD], position)
            if other.tag == node.tag
        }
        best = max(likeness, key=likeness.__getitem__, default=None)
        if best is None or likeness[best] < _LEAST_LIKENESS:
            yield node, None
        else:
            yield from ((None, other) for other in new[position:best])
            yield node, new[best]
            position = best + 1
    yield from ((None, other) for other in new[position:])


def _paired(old: Node | None, new: Node | None) -> str:
    shell = new or old
    assert shell is not None
    if not shell.end and shell.start:  # A rule, which has nothing in it to mark.
        return _mark("ins" if new else "del", shell.html)
    before, after = old.children if old else [], new.children if new else []
    if any(node.is_block for node in (*before, *after)):
        inside = "".join(block for block, _ in _blocks(_as_blocks(before), _as_blocks(after)))
    else:
        inside = "".join(_inline(list(_words(before)), list(_words(after))))
    return shell.start + inside + shell.end


def _as_blocks(nodes: Sequence[Node]) -> Sequence[Node]:
    return [Node("", children=list(nodes))] if nodes and not nodes[0].is_block else nodes


def _inline(old: Sequence[_Word], new: Sequence[_Word]) -> Iterator[str]:
    position = shift = 0
    for edit in find_word_edits(*([_key(word) for word in side] for side in (old, new))):
        yield _joined(old[position : edit.start])
        yield _mark("del", _joined(old[edit.start : edit.end]))
        yield _mark("ins", _joined(new[edit.start + shift : edit.start + shift + len(edit.tokens)]))
        position, shift = edit.end, shift + len(edit.tokens) - (edit.end - edit.start)
    yield _joined(old[position:])


def _words(nodes: Sequence[Node], within: tuple[tuple[str, str], ...] = ()) -> Iterator[_Word]:
    for node in nodes:
        if node.children:
            yield from _words(node.children, (*within, (node.start, node.end)))
        elif node.start:
            yield _Word(node.html, within)
        else:
            yield from (_Word(html.escape(word), within) for word in split_words(node.text))


def _key(word: _Word) -> str:
    """A line that is wrapped anew reads the same."""
    return " " if word.html.isspace() else "".join(start for start, _ in word.within) + word.html


def _joined(words: Sequence[_Word]) -> str:
    return "".join(
        "".join([*(start for start, _ in within), *(w.html for w in run), *(end for _, end in within[::-1])])
        for within, run in itertools.groupby(words, lambda word: word.within)
    )


def _mark(tag: str, inside: str) -> str:
    return f"<{tag}>{inside}</{tag}>" if inside else ""
