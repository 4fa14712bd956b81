"""An empty A4 document. python-docx's own is Letter, and opens in Word's compatibility mode."""

from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.oxml.ns import nsdecls

from .archive import packed

_OPC = "http://schemas.openxmlformats.org/package/2006"
_FONT = "Arial"

_DOCUMENT = f"""<w:document {nsdecls("w", "r", "wp")}><w:body><w:sectPr><w:pgSz w:w="11906" w:h="16838"/>
<w:pgMar w:top="1361" w:right="1361" w:bottom="1361" w:left="1361"
w:header="680" w:footer="680" w:gutter="0"/>
</w:sectPr></w:body></w:document>"""
_STYLES = f"""<w:styles {nsdecls("w")}><w:docDefaults>
<w:rPrDefault><w:rPr><w:rFonts w:ascii="{_FONT}" w:hAnsi="{_FONT}" w:cs="{_FONT}"/>
<w:sz w:val="21"/><w:szCs w:val="21"/></w:rPr></w:rPrDefault>
<w:pPrDefault><w:pPr><w:widowControl/>
<w:spacing w:after="140" w:line="276" w:lineRule="auto"/></w:pPr></w:pPrDefault>
</w:docDefaults>
<w:style w:type="paragraph" w:default="1" w:styleId="Normal"><w:name w:val="Normal"/><w:qFormat/></w:style>
</w:styles>"""
_SETTINGS = f"""<w:settings {nsdecls("w")}><w:compat>
<w:compatSetting w:name="compatibilityMode" w:uri="http://schemas.microsoft.com/office/word" w:val="15"/>
</w:compat></w:settings>"""
_TYPES = f"""<Types xmlns="{_OPC}/content-types">
<Default Extension="rels" ContentType="{CONTENT_TYPE.OPC_RELATIONSHIPS}"/>
<Default Extension="xml" ContentType="application/xml"/>
<Override PartName="/word/document.xml" ContentType="{CONTENT_TYPE.WML_DOCUMENT_MAIN}"/>
<Override PartName="/word/styles.xml" ContentType="{CONTENT_TYPE.WML_STYLES}"/>
<Override PartName="/word/settings.xml" ContentType="{CONTENT_TYPE.WML_SETTINGS}"/>
</Types>"""


def blank() -> bytes:
    parts = {
        "[Content_Types].xml": _TYPES,
        "_rels/.rels": _relationships({RELATIONSHIP_TYPE.OFFICE_DOCUMENT: "word/document.xml"}),
        "word/document.xml": _DOCUMENT,
        "word/_rels/document.xml.rels": _relationships(
            {RELATIONSHIP_TYPE.STYLES: "styles.xml", RELATIONSHIP_TYPE.SETTINGS: "settings.xml"}
        ),
        "word/styles.xml": _STYLES,
        "word/settings.xml": _SETTINGS,
    }
    declaration = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n'
    return packed({name: (declaration + xml).encode() for name, xml in parts.items()})


def _relationships(targets: dict[str, str]) -> str:
    each = (
        f'<Relationship Id="rId{number}" Type="{kind}" Target="{target}"/>'
        for number, (kind, target) in enumerate(targets.items(), 1)
    )
    return f'<Relationships xmlns="{_OPC}/relationships">{"".join(each)}</Relationships>'
