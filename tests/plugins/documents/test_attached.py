"""What a model is given of documents as people make them."""

import datetime
import io
import zipfile

import openpyxl
import pptx
import pytest
from lxml import etree
from openpyxl.comments import Comment
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE
from pptx.opc.package import Part
from pptx.opc.packuri import PackURI

from copydesk_plugins.documents import conversion
from plugins.documents.document_files import archive, pdf, pdf_line, saved, word, word_paragraph

OFFICE = "http://schemas.openxmlformats.org"
W = f'xmlns:w="{OFFICE}/wordprocessingml/2006/main"'
EQUATION = (
    f'<oMath xmlns="{OFFICE}/officeDocument/2006/math"><sSup><e><r><t>x</t></r></e><sup><r><t>2</t></r></sup>'
    "</sSup><r><t>+3</t></r><f><num><r><t>a+1</t></r></num><den><r><t>b</t></r></den></f></oMath>"
)


def text_of(kind, data):
    ((text, _, _),) = conversion.answer(f"{kind}:0", data if isinstance(data, bytes) else data.encode())[
        "pages"
    ]
    return text


def rows_of(kind, data):
    lines = [line for line in text_of(kind, data).split("\n") if line.startswith("| ")]
    return [[cell.strip() for cell in line.split("|")[1:-1]] for line in lines if "---" not in line]


def parts_of(data):
    with zipfile.ZipFile(io.BytesIO(data)) as opened:
        return {name: opened.read(name) for name in opened.namelist()}


def workbook(*rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    return book


def word_with(body, **parts):
    added = {f"word/{name}.xml": f"<w:{name} {W}>{xml}</w:{name}>" for name, xml in parts.items()}
    return archive(parts_of(word(body)) | added)


def run(text, setting=""):
    return f"<w:r><w:rPr>{setting}</w:rPr><w:t>{text}</w:t></w:r>"


def blank_slide():
    deck = pptx.Presentation()
    return deck, deck.slides.add_slide(deck.slide_layouts[6])


@pytest.mark.parametrize(
    "rows",
    [
        [["Customer", "Acme"], ["Contact", "Ann"], ["Town", "York"]],
        [["1", "2"], ["3", "4"]],
        [["Invoice", "17", ""], ["Item", "Count", "Price"], ["Saw", "1", "3"]],
        [["", "Price"], ["Saw", "3"]],
    ],
)
def test_a_sheet_is_a_table_whatever_its_first_row_is(rows):
    assert rows_of("csv", "\n".join(map(",".join, rows))) == rows_of("xlsx", saved(workbook(*rows))) == rows


def test_titles_stand_above_a_table_and_margins_are_dropped():
    assert text_of("csv", ",Tools,,\n,,,\n,Name,,Price\n\n,Saw,,3\n") == (
        "Tools\n\n| Name | Price |\n| --- | --- |\n| Saw | 3 |"
    )


def test_a_stray_quote_swallows_no_rows():
    table = 'Item,Size\nTV,"55\nRadio,3\n"Lamp,\ntall",4\n'
    assert rows_of("csv", table)[1:] == [["TV", "55"], ["Radio", "3"], ["Lamp, tall", "4"]]


def test_a_searched_table_takes_its_labels_from_below_a_row_that_groups_them():
    assert conversion.answer("csv", b"Who,Sums,\nName,In,Out\nAnn,1,2") == {
        "text": "Who; Sums\n\nName: Ann; In: 1; Out: 2"
    }


@pytest.mark.parametrize(
    ("value", "number_format", "wanted"),
    [
        (1234, "00000", "01234"),
        (-0.25, "0.0%;[Red](0.0%)", "-25%"),
        (25, '0"%"', "25%"),
        (12.5, "#,##0.00\\ [$€-407]", "12.5 €"),
        (1200, '_("$"* #,##0.00_);_("$"* \\(#,##0.00\\)', "$1200"),
        (3, 'General" kg"', "3 kg"),
        (12000, '#,##0,"k"', "12000"),
        (5551234, "000\\-0000", "5551234"),
        (1500.5, "0.00E+00", "1500.5"),
        (datetime.timedelta(hours=26, minutes=30), "[h]:mm", "26:30:00"),
        ("=1<2", "General", "=1<2"),
    ],
)
def test_a_cell_keeps_what_its_format_says(value, number_format, wanted):
    book = workbook(["A", "B"], [value, 1])
    book.active["A2"].number_format = number_format
    assert rows_of("xlsx", saved(book))[1] == [wanted, "1"]


@pytest.mark.parametrize(("is_stale", "wanted"), [(False, "0"), (True, "=B1-1")])
def test_a_formulas_zero_is_believed_only_if_it_was_calculated(is_stale, wanted):
    book = workbook(["=B1-1", 1])
    book.calculation.fullCalcOnLoad = is_stale
    parts = parts_of(saved(book))
    sheet = parts["xl/worksheets/sheet1.xml"].replace(b"<v></v>", b"<v/>").replace(b"<v/>", b"<v>0</v>")
    assert rows_of("xlsx", archive(parts | {"xl/worksheets/sheet1.xml": sheet})) == [[wanted, "1"]]


def test_a_cells_note_is_beside_it():
    book = workbook(["Saw", 3])
    book.active["B1"].comment = Comment("Without tax", "Ann")
    assert rows_of("xlsx", saved(book)) == [["Saw", "3 (note: Without tax)"]]


def test_merged_cells_keep_their_columns_and_no_figure_is_doubled():
    wanted = [["North", "Leeds", "7"], ["North", "York", "(merged with above)"], ["Total", "", "7"]]
    page = "<table><tr><td rowspan=2>North<td>Leeds<td rowspan=2>7<tr><td>York<tr><td colspan=2>Total<td>7"
    assert rows_of("html", page) == wanted
    rows = ["North", "Leeds", "7"], ["", "York", ""], ["Total", "", "7"]
    book, (deck, slide) = workbook(*rows), blank_slide()
    grid = slide.shapes.add_table(3, 3, 0, 0, 9, 9).table
    for top, left, bottom, right in (0, 0, 1, 0), (0, 2, 1, 2), (2, 0, 2, 1):
        book.active.merge_cells(None, top + 1, left + 1, bottom + 1, right + 1)
        grid.cell(top, left).merge(grid.cell(bottom, right))
    for place in range(9):
        grid.cell(*divmod(place, 3)).text = rows[place // 3][place % 3]
    assert rows_of("xlsx", saved(book)) == rows_of("pptx", saved(deck)) == wanted


@pytest.mark.parametrize(
    ("html", "wanted"),
    [
        ("<ol start=3><li>a<ul><li>b</ul><li>c</ol>", "3. a\n    - b\n4. c"),
        ("10<sup>6</sup> on the 1<sup>st</sup>", "10^6 on the 1st"),
        ("Due in <del>30</del><ins>60</ins> days", "Due in ~~30~~60 days"),
        ("<input type=checkbox checked>Yes <input type=checkbox>No", "☒ Yes ☐ No"),
        (
            "<a href='https://a.example'>The <b>form</b></a> <a href=#x>up</a>",
            "[The form](https://a.example) up",
        ),
    ],
)
def test_markup_that_changes_the_meaning_is_kept(html, wanted):
    assert text_of("html", html) == wanted


def test_clauses_have_the_numbers_that_word_shows():
    def item(text, depth, key=1):
        place = f'<w:numPr><w:ilvl w:val="{depth}"/><w:numId w:val="{key}"/></w:numPr>'
        return f"<w:p><w:pPr>{place}</w:pPr>{run(text)}</w:p>"

    forms = ("upperRoman", "%1."), ("decimal", "%1.%2"), ("lowerLetter", "(%3)"), ("bullet", "o")
    levels = "".join(
        f'<w:lvl w:ilvl="{n}"><w:start w:val="1"/><w:numFmt w:val="{form}"/>'
        f'<w:lvlText w:val="{text}"/></w:lvl>'
        for n, (form, text) in enumerate(forms)
    )
    numbering = (
        f'<w:abstractNum w:abstractNumId="0">{levels}</w:abstractNum>'
        '<w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>'
        '<w:num w:numId="2"><w:abstractNumId w:val="0"/>'
        '<w:lvlOverride w:ilvl="0"><w:startOverride w:val="49"/></w:lvlOverride></w:num>'
    )
    styles = (
        '<w:style w:type="paragraph" w:styleId="H"><w:name w:val="heading 1"/>'
        '<w:pPr><w:numPr><w:numId w:val="1"/></w:numPr></w:pPr></w:style>'
    )
    body = [item("Pay", 0), item("Soon", 1), item("Cash", 2), item("Coins", 3), word_paragraph("Aside")]
    body += [item("Ship", 0), item("Fast", 1), word_paragraph("End", "H"), item("On", 0, 2), item("Up", 0, 2)]
    assert text_of("docx", word_with("".join(body), numbering=numbering, styles=styles)).split("\n\n") == [
        "I. Pay\n    I.1 Soon\n        (a) Cash\n            - Coins",
        "Aside",
        "II. Ship\n    II.1 Fast",
        "# III. End",
        "XLIX. On\nL. Up",
    ]


def test_a_word_document_keeps_equations_notes_and_margins_but_no_hidden_text():
    marks = '<w:r><w:footnoteReference w:id="1"/></w:r><w:r><w:commentReference w:id="1"/></w:r>'
    data = word_with(
        f"<w:p>{run('Rate ')}{run('Secret', '<w:vanish/>')}{EQUATION}{marks}</w:p>",
        footnotes=f'<w:footnote w:id="1">{word_paragraph("A day")}</w:footnote>',
        comments=f'<w:comment w:id="1">{word_paragraph("Too low")}</w:comment>',
        footer1=word_paragraph("Acme") + word_paragraph("York"),
    )
    assert text_of("docx", data).split("\n\n") == [
        "Rate x^2+3((a+1)/b)[1][Comment 1]",
        "1. A day",
        "[Comment 1]",
        "Too low",
        "Page footer: Acme York",
    ]
    assert conversion.answer("docx", data)["text"] == "Rate x^2+3((a+1)/b)[1]\n\n1. A day"


def test_a_slide_has_its_number_its_charts_values_and_its_notes_apart():
    deck, slide = blank_slide()
    values = CategoryChartData()
    values.categories = ["Q1", "Q2"]
    values.add_series("East", (None, 2.5))
    slide.shapes.add_chart(XL_CHART_TYPE.COLUMN_CLUSTERED, 0, 0, 9, 9, values)
    slide.notes_slide.notes_text_frame.text = "Smile."
    slide.element.set("show", "0")
    assert text_of("pptx", saved(deck)).split("\n\n") == [
        "## Slide 1 (hidden)",
        "|  | Q1 | Q2 |\n| --- | --- | --- |\n| East |  | 2.5 |",
        "Speaker's notes: Smile.",
    ]


def test_a_text_box_with_an_equation_is_read():
    deck, slide = blank_slide()
    box = slide.shapes.add_textbox(0, 0, 9, 9)
    box.text = "Rate "
    equation = f'<m xmlns="http://schemas.microsoft.com/office/drawing/2010/main">{EQUATION}</m>'
    box.element.find(".//{*}p").append(etree.fromstring(equation))
    wrapper = f'<AlternateContent xmlns="{OFFICE}/markup-compatibility/2006"><Choice/></AlternateContent>'
    box.element.addnext(alternatives := etree.fromstring(wrapper))
    alternatives[0].append(box.element)
    assert text_of("pptx", saved(deck)) == "## Slide 1\n\nRate x^2+3((a+1)/b)"


def test_smartart_is_read():
    deck, slide = blank_slide()
    steps = f'<d xmlns="{OFFICE}/drawingml/2006/main"><p><t>Plan</t></p><p/><p><t>Do</t></p></d>'
    part = Part(PackURI("/ppt/diagrams/data1.xml"), "application/xml", deck.part.package, steps.encode())
    links = f"{OFFICE}/officeDocument/2006/relationships"
    key = slide.part.relate_to(part, f"{links}/diagramData")
    frame = slide.shapes.add_table(1, 1, 0, 0, 9, 9).element.find(".//{*}graphicData")
    frame.set("uri", f"{OFFICE}/drawingml/2006/diagram")
    frame[:] = [etree.fromstring(f'<relIds xmlns:r="{links}" r:dm="{key}"/>')]
    assert text_of("pptx", saved(deck)) == "## Slide 1\n\nPlan\nDo"


def test_an_exponent_in_a_pdf_stays_in_its_line():
    drawing = "BT /F 12 Tf 72 700 Td (It costs 10) Tj ET BT /F 7 Tf 128 705 Td (6) Tj ET"
    drawing += " BT /F 12 Tf 133 700 Td ( euros in all.) Tj ET"
    assert text_of("pdf", pdf(drawing)) == "It costs 10^6 euros in all."


def test_a_pdf_has_what_was_filled_in_and_noted():
    annotations = (
        "<</Subtype/Widget/FT/Tx/T(f1)/TU(Surname)/V(Lee)/Rect[0 0 9 9]>>",
        "<</Subtype/Widget/FT/Tx/T(Town)/Rect[0 0 9 9]>>",
        "<</Subtype/Widget/FT/Btn/T(Member)/V/Off/Rect[0 0 9 9]>>",
        "<</Subtype/Text/Contents(Sign here)/Rect[0 0 9 9]>>",
    )
    data = pdf(pdf_line("Form", 11, 700)).replace(b"/Type/Catalog", b"/Type/Catalog/AcroForm<</Fields[]>>")
    data = data.replace(b"/MediaBox", f"/Annots[{''.join(annotations)}]/MediaBox".encode())
    assert text_of("pdf", data) == "Form\n\nSurname: Lee\nNote: Sign here"
