"""Making WordprocessingML elements, and putting them in the schema's order. Word accepts no other."""

import contextlib
import copy
from typing import Any

from docx.oxml.parser import OxmlElement
from docx.oxml.simpletypes import ST_UniversalMeasure

from ..runs import W

Element = Any
R = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}"
FALLBACK = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"
TWIPS_IN_CM = 1440 / 2.54
EMU_IN_TWIP = 635

_ORDERS = {
    "pPr": "pStyle keepNext keepLines pageBreakBefore framePr widowControl numPr suppressLineNumbers"
    " pBdr shd tabs suppressAutoHyphens kinsoku wordWrap overflowPunct topLinePunct autoSpaceDE"
    " autoSpaceDN bidi adjustRightInd snapToGrid spacing ind contextualSpacing mirrorIndents"
    " suppressOverlap jc textDirection textAlignment textboxTightWrap outlineLvl divId cnfStyle"
    " rPr sectPr pPrChange",
    "rPr": "ins del moveFrom moveTo rStyle rFonts b bCs i iCs caps smallCaps strike dstrike outline"
    " shadow emboss imprint noProof snapToGrid vanish webHidden color spacing w kern position sz"
    " szCs highlight u effect bdr shd fitText vertAlign rtl cs em lang eastAsianLayout specVanish"
    " oMath rPrChange",
    "sectPr": "headerReference footerReference footnotePr endnotePr type pgSz pgMar paperSrc pgBorders"
    " lnNumType pgNumType cols formProt vAlign noEndnote titlePg textDirection bidi rtlGutter"
    " docGrid printerSettings sectPrChange",
    "numbering": "numPicBullet abstractNum num numIdMacAtCleanup",
}
_RANKS = {
    W + parent: {W + name: rank for rank, name in enumerate(order.split())}
    for parent, order in _ORDERS.items()
}
_REVISIONS = [W + name for name in ("ins", "del", "moveFrom", "moveTo", "cellIns", "cellDel", "cellMerge")]
_REVISIONS += [f"{W}{name}PrChange" for name in ("r", "p", "tc", "tr")]


def w(tag: str, /, *children: Element, **attributes: object) -> Element:
    element = OxmlElement(f"w:{tag}")
    for name, value in attributes.items():
        element.set(W + name, str(value))
    element.extend(child for child in children if child is not None)
    return element


def find(element: Element, path: str) -> Element:
    """As `find(paragraph, "pPr/numPr")`. None if there is no such element, or none to look in."""
    return None if element is None else element.find(W + path.replace("/", f"/{W}"))


def value(element: Element, path: str, attribute: str = "val") -> str:
    found = find(element, path)
    return "" if found is None else str(found.get(W + attribute, ""))


def is_on(element: Element, path: str) -> bool:
    return find(element, path) is not None and value(element, path) not in ("0", "false", "off")


def number(text: str, otherwise: int = 0) -> int:
    """Some programs write fractions, or a unit in place of twips."""
    with contextlib.suppress(ValueError, KeyError, OverflowError):
        return ST_UniversalMeasure.convert_from_xml(text).twips if text[-1:].isalpha() else round(float(text))
    return otherwise


def place(parent: Element, child: Element) -> Element:
    ranks = _RANKS[parent.tag]
    earlier = (each for each in reversed(parent) if ranks.get(each.tag, len(ranks)) <= ranks[child.tag])
    if (previous := next(earlier, None)) is None:
        parent.insert(0, child)
    else:
        previous.addnext(child)
    return child


def put(parent: Element, child: Element) -> Element:
    """In place of any other of its kind."""
    drop(parent, child.tag.removeprefix(W))
    return place(parent, child)


def setting(parent: Element, name: str) -> Element:
    """That child, which is made if need be."""
    found = find(parent, name)
    return place(parent, w(name)) if found is None else found


def drop(parent: Element, *names: str) -> None:
    for child in list(parent.iterchildren(*(W + name for name in names))):
        parent.remove(child)


def remove(element: Element) -> None:
    if element.getparent() is not None:
        element.getparent().remove(element)


def properties(element: Element) -> Element:
    """Those of a paragraph or a run, which are made if need be."""
    name = f"{element.tag.removeprefix(W)}Pr"
    if find(element, name) is None:
        element.insert(0, w(name))
    return find(element, name)


def look_of(element: Element, name: str) -> Element:
    """A copy of its `pPr` or the like for something new: without tracked changes or a section's end."""
    found = find(element, name)
    look = w(name) if found is None else copy.deepcopy(found)
    for each in list(look.iter(*_REVISIONS, f"{W}sectPr")):
        remove(each)
    return look


def has_revisions(element: Element) -> bool:
    return next(element.iter(*_REVISIONS), None) is not None


def children(parent: Element, *names: str) -> list[Element]:
    """Those of these kinds, also where a content control is wrapped around them."""
    found = []
    for child in parent:
        if child.tag in (f"{W}sdt", f"{W}sdtContent", f"{W}customXml"):
            found += children(child, *names)
        elif str(child.tag).removeprefix(W) in names:
            found.append(child)
    return found


def is_duplicate(element: Element) -> bool:
    """Word saves a text box twice, the second time for its older versions."""
    return next(element.iterancestors(FALLBACK), None) is not None
