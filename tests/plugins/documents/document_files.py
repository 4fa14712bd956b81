"""Small documents, built from what they say."""

import io
import zipfile
import zlib

_OFFICE = "http://schemas.openxmlformats.org"
_RELATIONS = f"{_OFFICE}/officeDocument/2006/relationships"


def archive(parts):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as made:
        for name, content in parts.items():
            made.writestr(name, content)
    return data.getvalue()


def saved(document):
    data = io.BytesIO()
    document.save(data)
    return data.getvalue()


def word_paragraph(text, style="Normal"):
    return f'<w:p><w:pPr><w:pStyle w:val="{style}"/></w:pPr><w:r><w:t>{text}</w:t></w:r></w:p>'


def word(body, prolog="", image=""):
    """Its styles have the ids that Word gives them in German. `image` is where the picture `r1` is."""
    spaces = (
        f'xmlns:w="{_OFFICE}/wordprocessingml/2006/main" xmlns:r="{_RELATIONS}"'
        ' xmlns:v="urn:schemas-microsoft-com:vml" xmlns:o="urn:schemas-microsoft-com:office:office"'
        f' xmlns:wp="{_OFFICE}/drawingml/2006/wordprocessingDrawing" xmlns:a="{_OFFICE}/drawingml/2006/main"'
        f' xmlns:pic="{_OFFICE}/drawingml/2006/picture"'
    )
    styles = "".join(
        f'<w:style w:type="paragraph" w:styleId="{key}"><w:name w:val="{name}"/></w:style>'
        for key, name in {"Titel": "Title", "berschrift2": "heading 2"}.items()
    )
    link = f'<Relationship Id="r1" Type="{_RELATIONS}/image" Target="{image}" TargetMode="External"/>'
    return archive(
        {
            "word/document.xml": f"{prolog}<w:document {spaces}><w:body>{body}</w:body></w:document>",
            "word/styles.xml": f"<w:styles {spaces}>{styles}</w:styles>",
            "word/_rels/document.xml.rels": (
                f'<Relationships xmlns="{_OFFICE}/package/2006/relationships">{link}</Relationships>'
            ),
        }
    )


def pdf_line(text, size, y):
    return f"BT /F 1 Tf {size} 0 0 {size} 72 {y} Tm ({text}) Tj ET\n"


def pdf(drawing, bookmark="", trailer="", forms=0):
    """One page. With `forms`, that many nested ones each draw the next ten times."""

    def stream(content, entries=""):
        packed = zlib.compress(content.encode("cp1252"))
        return (
            f"<</Length {len(packed)}/Filter/FlateDecode{entries}>>stream\n".encode()
            + packed
            + b"\nendstream"
        )

    def resources(form):
        return f"/Resources<</Font<</F 5 0 R>>/XObject<</X {8 + form} 0 R>>>>"

    objects = [
        f"<</Type/Catalog/Pages 2 0 R{'/Outlines 6 0 R' * bool(bookmark)}>>",
        "<</Type/Pages/Kids[3 0 R]/Count 1>>",
        f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Contents 4 0 R{resources(0)}>>",
        stream("/X Do" if forms else drawing),
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>",
        "<</Type/Outlines/First 7 0 R/Last 7 0 R>>",
        f"<</Title({bookmark})/Parent 6 0 R>>",
        *(
            stream("/X Do " * 10 if n < forms else drawing, f"/Subtype/Form/BBox[0 0 612 792]{resources(n)}")
            for n in range(1, forms + 1)
        ),
    ]
    data, table = b"%PDF-1.4\n", f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, content in enumerate(objects, 1):
        table += f"{len(data):010} 00000 n \n"
        data += b"%d 0 obj\n%b\nendobj\n" % (
            number,
            content if isinstance(content, bytes) else content.encode(),
        )
    ending = f"trailer<</Size {len(objects) + 1}/Root 1 0 R{trailer}>>\nstartxref\n{len(data)}\n%%EOF"
    return data + (table + ending).encode()
