"""Taking content out so that what remains is sound, and saying what went with it."""

from collections.abc import Sequence

from docx.opc.constants import RELATIONSHIP_TYPE

from copydesk import InvalidInput

from ...runs import W
from ..document import Document
from ..markup import Element, find, has_revisions, properties, remove, w

_RANGES = ("bookmark", "commentRange", "perm", "moveFromRange", "moveToRange")
_NOTES = {"footnote": RELATIONSHIP_TYPE.FOOTNOTES, "endnote": RELATIONSHIP_TYPE.ENDNOTES}
_LOSSES = {
    "drawing": "a picture, chart or text box",
    "pict": "a picture, chart or text box",
    "object": "an embedded object",
    "sdt": "a content control",
    "fldSimple": "a field",
    "fldChar": "a field",
    "footnoteReference": "a footnote",
    "endnoteReference": "an endnote",
}


def require_whole_fields(elements: Sequence[Element]) -> None:
    depth = 0
    for sign in _within(elements, "fldChar"):
        depth += {"begin": 1, "end": -1}.get(sign.get(f"{W}fldCharType"), 0)
        if depth < 0:
            break
    if depth:
        raise InvalidInput(
            "that would cut through a field, such as a table of contents. Take all its blocks, with the"
            " empty one that may end it, or change its words with replace."
        )


def release(document: Document, old: Sequence[Element], heir: Element = None) -> None:
    """Call it before removing them. A paragraph that takes their place gets their bookmarks and comments."""
    require_whole_fields(old)
    lost = {what: None for name, what in _LOSSES.items() if _within(old, name)}
    if any(map(has_revisions, old)):
        lost["tracked changes"] = None
    if any(each.find(".//{*}oMath") is not None for each in old):
        lost["an equation"] = None
    if heir is None:
        lost |= _drop_ranges(document, old)
    else:
        _hand_over(old, heir)
    for kind, relationship in _NOTES.items():
        _drop_notes(document, relationship, _ids(old, f"{kind}Reference"))
    for block in old:
        if (section := find(block, "pPr/sectPr")) is not None:
            block.addprevious(w("p", w("pPr", section)))
            document.warn("A section break was kept, since it holds the layout of the pages before it.")
    if lost:
        document.warn(f"Removed with the old text: {', '.join(lost)}.")


def _hand_over(old: Sequence[Element], heir: Element) -> None:
    for mark in reversed(_within(old, *(f"{name}Start" for name in _RANGES))):
        properties(heir).addnext(mark)
    heir.extend(_within(old, *(f"{name}End" for name in _RANGES)))
    heir.extend(w("r", reference) for reference in _within(old, "commentReference"))


def _drop_ranges(document: Document, old: Sequence[Element]) -> dict[str, None]:
    """A range that reaches beyond what is removed shrinks."""
    lost: dict[str, None] = {}
    comments = _ids(old, "commentReference")
    for mark in _within([document.body], "commentRangeStart", "commentRangeEnd") if comments else ():
        if mark.get(f"{W}id") in comments:
            remove(mark)
    if comments:
        _drop_notes(document, RELATIONSHIP_TYPE.COMMENTS, comments)
        lost["a comment"] = None
    for name in _RANGES:
        whole = _ids(old, f"{name}Start") & _ids(old, f"{name}End")
        for mark in _within(old, f"{name}Start", f"{name}End"):
            if mark.get(f"{W}id") not in whole:
                old[0].addprevious(mark)
            elif not mark.get(f"{W}name", "_GoBack").startswith(("_GoBack", "_Toc", "_Hlk", "move")):
                lost[f"the bookmark {mark.get(f'{W}name')}"] = None
    return lost


def _drop_notes(document: Document, relationship: str, ids: set[str]) -> None:
    if ids and (part := document.related(relationship)):
        part.element[:] = [note for note in part.element if note.get(f"{W}id") not in ids]


def _within(elements: Sequence[Element], *names: str) -> list[Element]:
    return [each for element in elements for each in element.iter(*(W + name for name in names))]


def _ids(elements: Sequence[Element], name: str) -> set[str]:
    return {each.get(f"{W}id") for each in _within(elements, name)}
