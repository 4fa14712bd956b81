"""Word files as another program might have saved them, and what is in them afterwards."""

import io
import zipfile

import docx
from docx.oxml.ns import nsdecls
from lxml import etree
from PIL import Image

NAMESPACES = {
    "w": "http://schemas.openxmlformats.org/wordprocessingml/2006/main",
    "r": "http://schemas.openxmlformats.org/officeDocument/2006/relationships",
}
_DECLARED = nsdecls("w", "r") + ' xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006"'
_OPC = "http://schemas.openxmlformats.org/package/2006"
_TYPE = "application/vnd.openxmlformats-officedocument.wordprocessingml"
_ROOTS = {"header": "hdr", "footer": "ftr"}


def p(*runs, style="", more=""):
    """A paragraph of texts, and of XML."""
    layout = (f'<w:pStyle w:val="{style}"/>' if style else "") + more
    content = "".join(each if each.startswith("<") else r(each) for each in runs)
    return f"<w:p><w:pPr>{layout}</w:pPr>{content}</w:p>"


def r(text, look=""):
    return f'<w:r><w:rPr>{look}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def table(*rows):
    """Of texts, and of cells' XML."""
    cells = ("".join(f"<w:tc>{each if each[:1] == '<' else p(each)}</w:tc>" for each in row) for row in rows)
    return f"<w:tbl><w:tblPr/><w:tblGrid/>{''.join(f'<w:tr>{row}</w:tr>' for row in cells)}</w:tbl>"


def word_file(*blocks, main_type=f"{_TYPE}.document.main+xml", **parts):
    """`parts` are the content of `styles`, `header`, `footnotes` and the like."""
    header = '<w:headerReference w:type="default" r:id="header"/>' if "header" in parts else ""
    body = f"<w:body>{''.join(blocks)}<w:sectPr>{header}</w:sectPr></w:body>"
    types = {"document": main_type} | {name: f"{_TYPE}.{name}+xml" for name in parts}
    entries = {
        "[Content_Types].xml": f'<Types xmlns="{_OPC}/content-types">'
        '<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
        '<Default Extension="bin" ContentType="application/vnd.ms-office.vbaProject"/>'
        + "".join(f'<Override PartName="/word/{name}.xml" ContentType="{types[name]}"/>' for name in types)
        + "</Types>",
        "_rels/.rels": _relationships({"officeDocument": "word/document.xml"}),
        "word/_rels/document.xml.rels": _relationships({name: f"{name}.xml" for name in parts}),
    }
    for name, content in ({"document": body} | parts).items():
        root = _ROOTS.get(name, name)
        entries[f"word/{name}.xml"] = f"<w:{root} {_DECLARED}>\n  {content}\n</w:{root}>"
    return zipped(entries)


def _relationships(targets):
    each = (f'<Relationship Id="{k}" Type="{NAMESPACES["r"]}/{k}" Target="{v}"/>' for k, v in targets.items())
    return f'<Relationships xmlns="{_OPC}/relationships">{"".join(each)}</Relationships>'


def zipped(entries):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in entries.items():
            archive.writestr(name, content)
    return data.getvalue()


def parts_of(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def found(data, path, part="document"):
    return etree.fromstring(parts_of(data)[f"word/{part}.xml"]).xpath(path, namespaces=NAMESPACES)


def opened(data):
    return docx.Document(io.BytesIO(data))


def texts(data):
    return [paragraph.text for paragraph in opened(data).paragraphs]


def cells(data, index=0):
    return [[cell.text for cell in row.cells] for row in opened(data).tables[index].rows]


def png(size=(200, 100)):
    data = io.BytesIO()
    Image.new("RGB", size, "teal").save(data, "png")
    return data.getvalue()
