"""The XML of a workbook's parts. Elements are lxml's, and are known by their local names."""

import copy
import re
from collections.abc import Sequence
from typing import Any

from lxml import etree

from copydesk import InvalidInput

MAIN = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
RELATIONS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
RELATION_ID = f"{{{RELATIONS}}}id"


def _order(names: str) -> list[str]:
    return names.split()


_ORDERS = {
    "worksheet": _order("""
        sheetPr dimension sheetViews sheetFormatPr cols sheetData sheetCalcPr sheetProtection protectedRanges
        scenarios autoFilter sortState dataConsolidate customSheetViews mergeCells phoneticPr
        conditionalFormatting dataValidations hyperlinks printOptions pageMargins pageSetup headerFooter
        rowBreaks colBreaks customProperties cellWatches ignoredErrors smartTags drawing legacyDrawing
        legacyDrawingHF drawingHF picture oleObjects AlternateContent controls webPublishItems tableParts
        extLst"""),
    "workbook": _order("""
        fileVersion fileSharing workbookPr AlternateContent revisionPtr workbookProtection bookViews sheets
        functionGroups externalReferences definedNames calcPr oleSize customWorkbookViews pivotCaches
        smartTagPr smartTagTypes webPublishing fileRecoveryPr webPublishObjects extLst"""),
    "styleSheet": _order(
        "numFmts fonts fills borders cellStyleXfs cellXfs cellStyles dxfs tableStyles colors extLst"
    ),
    "table": _order("autoFilter sortState tableColumns tableStyleInfo extLst"),
    "tableColumn": _order("calculatedColumnFormula totalsRowFormula xmlColumnPr extLst"),
    "sheetPr": _order("tabColor outlinePr pageSetUpPr"),
    "sheetView": _order("pane selection pivotSelection extLst"),
}
_STRICT = etree.XMLParser(resolve_entities=False, remove_comments=True)
_LENIENT = etree.XMLParser(resolve_entities=False, recover=True)
_NOT_UTF_8 = re.compile(rb"\A[\xfe\xff]|\A.?\0|\A[^>]*encoding=.(?![Uu][Tt][Ff]-8)")
_ESCAPE = re.compile("_x([0-9A-Fa-f]{4})_")


def parsed(data: bytes, *, leniently: bool = False) -> Any:
    try:
        root = etree.fromstring(data, _LENIENT if leniently else _STRICT)
    except etree.XMLSyntaxError as error:
        raise damaged() from error
    if root is None or root.getroottree().docinfo.doctype:
        raise damaged()
    return root


def regular(data: bytes) -> bytes:
    """In UTF-8, and without comments, CDATA or entities, so that each `<` begins a tag."""
    return written(parsed(data)) if b"<!" in data or _NOT_UTF_8.search(data[:200]) else data


def damaged() -> InvalidInput:
    return InvalidInput("The workbook is damaged. Open it in a spreadsheet program and save it again.")


def written(root: Any) -> bytes:
    return bytes(etree.tostring(root, encoding="UTF-8", xml_declaration=True, standalone=True))


def adopted(tree: Any) -> Any:
    """An element of openpyxl's, which leaves the namespace for its parent to declare."""
    return parsed(b'<w xmlns="%b">%b</w>' % (MAIN.encode(), etree.tostring(tree)))[0]


def name_of(element: Any) -> str:
    return str(element.tag).rpartition("}")[2]


def named(root: Any, *names: str) -> list[Any]:
    return list(root.iter(*(f"{{*}}{name}" for name in names)))


def is_set(element: Any, attribute: str) -> bool:
    return element is not None and element.get(attribute) in ("1", "true")


def add(parent: Any, name: str, attributes: dict[str, str] | None = None) -> Any:
    """A new child in its parent's namespace."""
    space, brace, kind = parent.tag.rpartition("}")
    element = etree.SubElement(parent, space + brace + name, attributes)
    if kind in _ORDERS or parent.get("count"):
        insert(parent, element)
    return element


def child(parent: Any, name: str) -> Any:
    """It is added if there is none."""
    found = parent.find(f"{{*}}{name}")
    return add(parent, name) if found is None else found


def insert(parent: Any, element: Any) -> None:
    """Where the schema wants it. Excel refuses a file whose elements are out of order."""
    order: Sequence[str] = _ORDERS.get(name_of(parent), ())
    later = order[order.index(name_of(element)) + 1 :] if name_of(element) in order else ()
    following = next((each for each in parent if name_of(each) in later), None) if later else None
    if following is None:
        parent.append(element)
    else:
        following.addprevious(element)
    if "count" in parent.attrib:
        parent.set("count", str(len(parent)))


def remove(element: Any) -> None:
    """With the lists that this leaves empty, which Excel would refuse."""
    parent = element.getparent()
    parent.remove(element)
    if "count" in parent.attrib:
        parent.set("count", str(len(parent)))
    is_empty = not len(parent) or name_of(element) == "sparklines"  # The rest of their group is its colours.
    if is_empty and parent.getparent() is not None and name_of(parent) != "commentList":
        remove(parent)


def merge(original: Any, before: Any, after: Any) -> None:
    """Do to the original what made `after` of `before`. Those two lack what openpyxl does not know."""
    for key in {*before.attrib, *after.attrib}:
        if key not in after.attrib:
            original.attrib.pop(key, None)
        elif before.get(key) != after.get(key):
            original.set(key, after.get(key))
    if before.text != after.text:
        original.text = after.text
    for tag in dict.fromkeys(each.tag for each in (*before, *after)):
        own, old, new = (each.findall(tag) for each in (original, before, after))
        if list(map(etree.tostring, old)) == list(map(etree.tostring, new)):
            continue
        if len(own) == len(old) == len(new):
            for three in zip(own, old, new, strict=True):
                merge(*three)
            continue
        kept = dict(zip(map(etree.tostring, old), own, strict=True)) if len(own) == len(old) else {}
        for element in own:
            original.remove(element)
        for element in new:
            insert(original, kept.pop(etree.tostring(element), copy.deepcopy(element)))
    if "count" in original.attrib:
        original.set("count", str(len(original)))


def text_of(item: Any) -> str:
    """Of a string that may be in runs. A Japanese one also holds how it is pronounced, which is left out."""
    if len(item) == 1 and not len(item[0]):
        return unescaped(item[0].text or "")
    return unescaped("".join(t.text or "" for t in (*item.iterfind("{*}t"), *item.iterfind("{*}r/{*}t"))))


def unescaped(text: str) -> str:
    if "_x" not in text:
        return text
    units = _ESCAPE.sub(lambda found: chr(int(found[1], 16)), text)
    return units.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def escaped(text: str) -> str:
    return re.sub("_(?=x[0-9A-Fa-f]{4}_)|[\x00-\x08\x0b-\x1f]", lambda found: f"_x{ord(found[0]):04X}_", text)


def set_text(item: Any, text: str) -> None:
    element = add(item, "t")
    element.text = escaped(text)
    element.set("{http://www.w3.org/XML/1998/namespace}space", "preserve")
