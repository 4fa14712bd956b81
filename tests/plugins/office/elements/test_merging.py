import docx
import openpyxl
import pptx

from copydesk_plugins.office.elements.merging import merge

VALUES = {"client": {"name": "A & B <{{total}}>"}, "Note": "", "total": 12.5, "spare": "x"}
PIECES = ["Dear {{cli", "ent.na", "me}}, {{ date }}{{note}}{{ps?}}"]
FILLED = "Dear A & B <{{total}}>, {{ date }}"
REPORT = ["Missing, and left as they are: date", "Given, but not in the template: spare"]


def merged(file, values=VALUES):
    file.data, report = merge(file.name, file.data, values, file.name)
    return report


def test_a_deck_with_its_tables_groups_charts_and_notes(deck):
    children = [
        {"type": "table", "rows": [["{{total}}"]]},
        {"type": "group", "children": [{"type": "shape", "text": "{{total}}"}]},
        {"type": "chart", "categories": ["a"], "series": {"A": [1]}, "title": "{{total}}"},
    ]
    deck.add("/", "slide", title="", notes="{{total}}", children=children)
    made = pptx.Presentation(deck.stream)
    for piece in PIECES:
        made.slides[0].shapes.title.text_frame.paragraphs[0].add_run().text = piece
    deck.take(made)
    assert merged(deck) == REPORT
    assert deck.text("/slide[1]/title") == FILLED
    assert len(deck.found(text="12.5")) == 4


def test_a_document_with_its_header_and_repeated_rows(document):
    made = docx.Document()
    paragraph = made.add_paragraph()
    for piece in PIECES:
        paragraph.add_run(piece)
    made.add_table(1, 1).cell(0, 0).text = "{{items.name}}"
    made.sections[0].header.paragraphs[0].text = "{{total}}"
    document.take(made)
    assert merged(document, VALUES | {"items": [{"name": "Green"}, {"name": "Black"}]}) == REPORT
    assert (document.text("/body/p[1]"), document.text("/header[1]/p[1]")) == (FILLED, "12.5")
    assert document.text("/body/table[1]/row[2]") == "Black"


def test_a_workbook_where_text_stays_text_and_a_number_a_number(book):
    book.set("/Sheet1", values=["".join(PIECES), "{{total}}", "{{sum}}", "{{code}}"])
    assert merged(book, VALUES | {"sum": "=1+1", "code": "007"}) == REPORT
    (row,) = openpyxl.load_workbook(book.stream).active.iter_rows()
    assert [(cell.value, cell.data_type) for cell in row] == [
        (FILLED, "s"),
        (12.5, "n"),
        ("=1+1", "s"),
        ("007", "s"),
    ]


def test_a_number_within_an_object_or_a_list_is_a_number_and_null_is_missing(book):
    book.set("/Sheet1", values=["{{client.age}}", "{{items.1.unit_price}}", "{{client.name}}"])
    values = {"client": {"age": 40, "name": None}, "items": [{"unitPrice": 2.5}]}
    assert merged(book, values) == ["Missing, and left as they are: client.name"]
    assert list(openpyxl.load_workbook(book.stream).active.values) == [(40, 2.5, "{{client.name}}")]
