import io
import re

import pytest

from copydesk_plugins.office.sheets.cells import put_formula, put_value
from copydesk_plugins.office.sheets.loading import open_workbook

SHEET = "xl/worksheets/sheet1.xml"


@pytest.fixture
def ornate(built):
    def more(book, sheet):
        sheet.write_rich_string("A3", "some ", book.add_format({"bold": True}), "bold")
        sheet.add_sparkline("D1", {"range": "A1:C1"})
        sheet.insert_textbox("F2", "A text box")
        sheet.insert_button("F9", {"macro": "go"})
        sheet.write_comment("B1", "Old", {"color": "green"})
        sheet.conditional_format("A1:C1", {"type": "data_bar", "data_bar_2010": True})
        sheet.write_dynamic_array_formula("A5:A5", "=UNIQUE(A1)", None, 1)
        sheet.ignore_errors({"number_stored_as_text": "A1:C9"})
        chart = book.add_chart({"type": "line"})
        chart.add_series({"values": "=Data!$A$1:$C$1", "trendline": {"type": "linear"}})
        sheet.insert_chart("K2", chart)
        book.add_vba_project(io.BytesIO(b"macros"), is_stream=True)
        book.add_worksheet("Other").write("A1", 1)

    book = built([[1, 2, 3]], more).with_parts({"customXml/item1.xml": b"<own/>"})
    book.path = "book.xlsm"
    return book


def test_an_edit_of_a_cell_changes_only_that_cell(ornate):
    edited = ornate.edit({"op": "set", "range": "C1", "values": 4})
    before, after = ornate.parts, edited.parts
    assert (
        before.pop(SHEET)
        .replace(b"<v>3</v>", b"<v>4</v>")
        .replace(b' spans="1:3"', b"", 1)
        .partition(b"\n")[2]
        == after.pop(SHEET).partition(b"\n")[2]
    )
    assert after == before
    assert not edited.warnings


def test_new_things_join_the_old(ornate):
    parts = ornate.edit(
        {"op": "set", "range": "A7", "values": [["a", "b"], ["x", 1]]},
        {"op": "chart", "type": "bar", "range": "A7:B8"},
        {"op": "comment", "range": "A1", "text": "New"},
        {"op": "style", "range": "A1:C5", "italic": True},
        {"op": "freeze"},
    ).parts
    assert parts["xl/drawings/drawing1.xml"].count(b"<xdr:from>") == 3
    assert b"A text box" in parts["xl/drawings/drawing1.xml"]
    assert re.findall(rb'ObjectType="(\w+)', parts["xl/drawings/vmlDrawing1.vml"]) == [
        b"Button",
        b"Note",
        b"Note",
    ]
    for kept in (b"sparklineGroup", b"x14:dataBar", b'cm="1"', b"ignoredError"):
        assert kept in parts[SHEET]
    for part in ("xl/charts/chart1.xml", "xl/sharedStrings.xml", "xl/vbaProject.bin"):
        assert parts[part] == ornate.parts[part]


def test_macros_are_dropped_only_with_a_warning(ornate):
    plain = ornate.edit(save_as="book.xlsx")
    assert "cannot hold the macros" in plain.warnings
    assert "xl/vbaProject.bin" not in plain.parts
    assert b"macroEnabled" not in plain.parts["[Content_Types].xml"]


def test_only_formulas_that_an_edit_reaches_lose_their_values(prices):
    book = prices.edit({"op": "set", "range": "B3", "values": 5})
    assert "no value until a spreadsheet program opens the file: Data!D3, Sums!A1." in book.said
    assert book.rows(sheet="Sums") == ["1 | =SUM(Data!D2:D4) (no saved value)", "2 | 6", "3 | Mug Data!A3"]
    assert "Sums!A2" in prices.edit({"op": "set", "range": "C4", "values": 5}).said
    assert "Sums!A2" in prices.edit({"op": "name", "name": "Counts", "range": "B2"}).said


@pytest.mark.parametrize(
    "formula", ['=INDIRECT("A"&1)', "=OFFSET(C9,-8,-2)", "=SUM(A:A)", "=SUM(Data:Data!A1)"]
)
def test_a_formula_that_may_read_anything_loses_its_value(built, formula):
    book = built([[1]], lambda _, sheet: sheet.write_formula("B2", formula, None, 1))
    assert "Data!B2" in book.edit({"op": "set", "range": "A1", "values": 2}).said


def test_sumif_reads_beyond_a_short_range(built):
    rows = [["a", 1], ["a", 2], ["a", 3]]
    book = built(rows, lambda _, sheet: sheet.write_formula("D1", '=SUMIF(A1:A3,"a",B1)', None, 6))
    assert "Data!D1" in book.edit({"op": "set", "range": "B3", "values": 9}).said


def test_openpyxls_objects_can_be_edited_directly(prices, file_of):
    opened = open_workbook(prices.path, prices.data)
    put_value(opened.book["Data"]["A2"], "=pot")
    put_formula(opened.book.create_sheet("New", 0)["A1"], "Data!B2")
    opened.book["Data"].title = "Stock"
    book = file_of(opened.saved()[0])
    assert book.rows(sheet="New") == ["1 | ='Stock'!B2 (no saved value)"]
    assert book.rows(sheet="Stock")[1] == '2 | "=pot" | 10.5 | 2 | 21'
    assert book.loaded().sheetnames == ["New", "Stock", "Sums"]


def test_a_file_without_styles_gets_them(new):
    book = new.edit({"op": "set", "range": "A1", "values": 1})
    book = book.replacing("xl/_rels/workbook.xml.rels", b"relationships/styles", b"relationships/other")
    bare = book.with_parts({"xl/styles.xml": None})
    assert bare.edit({"op": "style", "range": "A1", "bold": True}).loaded().active["A1"].font.b


def with_part(book, listing, kind, xml):
    """XlsxWriter cannot make these."""
    relation = b'<Relationship Id="own" Type="http://example.com/%b" Target="/own.xml"/></Rel' % kind
    return book.replacing(listing, b"</Rel", relation).with_parts({"own.xml": xml})


def test_a_pivot_tables_source_is_followed_and_its_figures_are_called_old(prices):
    cache = b'<cache><worksheetSource ref="A1:D4" sheet="Data"/></cache>'
    book = with_part(prices, "xl/_rels/workbook.xml.rels", b"pivotCacheDefinition", cache)
    assert not book.edit({"op": "set", "range": "F1", "values": 1}).warnings
    edited = book.edit({"op": "append", "rows": [["Cup"]]}, {"op": "rename_sheet", "name": "New"})
    assert "shows the old figures" in edited.warnings
    assert b'ref="A1:D5" sheet="New"' in edited.parts["own.xml"]


def test_a_thread_of_comments_goes_only_with_a_warning(ornate):
    thread = b'<ThreadedComments><threadedComment ref="B1"/></ThreadedComments>'
    book = with_part(ornate, "xl/worksheets/_rels/sheet1.xml.rels", b"threadedComment", thread)
    assert book.edit({"op": "comment", "range": "A1", "text": "New"}).parts["own.xml"] == thread
    assert (
        "thread of comments on B1 is gone" in book.edit({"op": "comment", "range": "B1", "text": ""}).warnings
    )
