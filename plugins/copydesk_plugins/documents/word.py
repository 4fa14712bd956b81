"""Word documents. Mammoth reads them, once what it would lose has been spelled out."""

import io
import re
import zipfile
from typing import Any

from .equations import MATH, linear
from .markup import html_blocks
from .numbering import Numbering, W, value_of
from .writing import one_line, paragraph

_STYLES = "p[style-name='Title'] => h1:fresh"
_COMMENTS = "\ncomment-reference => span"
_STYLES_PART = "word/styles.xml"
_TEXT_PART = re.compile(r"word/(document\d*|footnotes|endnotes)\.xml")
_MARGIN_PART = re.compile(r"word/(header|footer)\d*\.xml")
_LABELLED_LIST = re.compile(r'<[ou]l>(?!<li id="(?:foot|end)note-)')
_COMMENT_MARK = re.compile(r'(id="comment-(?:ref-)?\d+">)(?:Comment )?\[')
_UNREAD = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Choice"  # Its Fallback says the same.


def word_blocks(data: bytes, *, whole: bool = False) -> list[str]:
    import mammoth  # type: ignore[import-untyped]

    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        # An image is never opened: it may be a link to a file or an address.
        alt_text_only = mammoth.images.img_element(lambda image: {})
        html = mammoth.convert_to_html(
            _spelled_out(archive),
            style_map=_STYLES + _COMMENTS * whole,
            include_embedded_style_map=False,
            convert_image=alt_text_only,
        ).value
        margins = _margins(archive) if whole else []
    html = html.replace(">↑</a>", "></a>")  # Its link from a footnote back to the text.
    html = _COMMENT_MARK.sub(r"\1[Comment ", html)  # It would look like a footnote's.
    return html_blocks(_LABELLED_LIST.sub('<ol type="none">', html), with_links=whole) + margins


def _spelled_out(archive: zipfile.ZipFile) -> io.BytesIO:
    from lxml import etree

    numbering = Numbering(_part(archive, "word/numbering.xml"), _part(archive, _STYLES_PART))
    with zipfile.ZipFile(copy := io.BytesIO(), "w") as written:
        for name in set(archive.namelist()):
            if _TEXT_PART.fullmatch(name):
                _spell_out(root := _part(archive, name), numbering)
                written.writestr(name, etree.tostring(root, encoding="utf-8"))
            elif name == _STYLES_PART:
                written.writestr(name, etree.tostring(_without_looks(_part(archive, name)), encoding="utf-8"))
            elif name.endswith((".xml", ".rels")):
                written.writestr(name, archive.read(name))
    return copy


def _without_looks(styles: Any) -> Any:
    """Mammoth needs only their names and numbering, and would spend most of its time parsing the rest."""
    styles[:] = styles.findall("{*}style")  # Strict Open XML has a namespace of its own.
    for style in styles:
        style[:] = [*style.findall("{*}name"), *style.findall("{*}pPr")]
    return styles


def _spell_out(root: Any, numbering: Numbering) -> None:
    hidden = [run for run in root.iter(f"{W}r") if value_of(run, "rPr/vanish") in ("1", "true", "on")]
    for element in (*hidden, *root.iter(_UNREAD)):
        element.getparent().remove(element)
    for tag in "oMathPara", "oMath":
        for equation in list(root.iter(MATH + tag)):
            equation.getparent().replace(equation, _run(root, linear(equation)))
    for each in root.iter(f"{W}p"):
        is_deleted = value_of(each, "pPr/rPr/del") or value_of(each, "pPr/rPr/moveFrom")
        if not is_deleted and (label := numbering.next_label(each)):
            each.insert(1, _run(root, f"{label} "))  # After its properties.


def _margins(archive: zipfile.ZipFile) -> list[str]:
    """A letterhead is often the only place for an address or an account."""
    found = []
    for part in filter(None, map(_MARGIN_PART.fullmatch, sorted(archive.namelist()))):
        _spell_out(root := _part(archive, part[0]), Numbering(root, root))
        pieces = root.iter(f"{W}t", f"{W}p", f"{W}tab", f"{W}br")
        if text := one_line("".join(each.text or "" if each.tag == f"{W}t" else " " for each in pieces)):
            found.append(paragraph(f"Page {part[1]}: {text}"))
    return list(dict.fromkeys(found))


def _part(archive: zipfile.ZipFile, name: str) -> Any:
    from lxml import etree

    source = archive.read(name) if name in archive.namelist() else b"<none/>"
    root = etree.fromstring(source, etree.XMLParser(resolve_entities=False))
    etree.strip_elements(root, etree.Entity, with_tail=False)
    return root


def _run(root: Any, text: str) -> Any:
    run, words = root.makeelement(f"{W}r"), root.makeelement(f"{W}t")
    words.text = text
    run.append(words)
    return run
