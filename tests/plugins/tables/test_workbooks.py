import re
from datetime import date

import openpyxl
import pytest
from openpyxl.chart import BarChart, Reference
from openpyxl.styles import Font
from openpyxl.worksheet.table import Table

SHEET = "xl/worksheets/sheet1.xml"
ROWS = [["sku", "name", "price"], ["a", "Mug", 1], ["b", "Pot", 2], ["c", "Pan", 3]]


def workbook(rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    return book


@pytest.fixture
def rich(xlsx_file):
    """With a style, a width, dates, formulas with results, a chart and another sheet."""
    book = workbook(
        [
            ["sku", "name", "price", "since", "gross"],
            ["a", "Mug", 1, date(2026, 1, 1), "=C2*2"],
            ["b", "Pot", 2, date(2026, 1, 2), "=C3*2"],
        ]
    )
    sheet, chart = book.active, BarChart()
    sheet["B2"].font, sheet.column_dimensions["B"].width = Font(italic=True), 40
    chart.add_data(Reference(sheet, 3, 1, 3, 3))
    sheet.add_chart(chart)
    book.create_sheet("Notes").append(["Hello"])
    xlsx_file.save(book).patch("C2*2</f><v></v>", "C2*2</f><v>2</v>").patch("<v></v>", "<v>4</v>").imported()
    return xlsx_file


def test_only_the_edited_cells_change(site, rich):
    before = rich.parts()
    site.edit("/a", title="Cup <&>\x07", since="2026-05-06")
    assert rich.exported().updated == ["/a"]
    after = rich.parts()
    assert [name for name in before | after if after[name] != before[name]] == [SHEET]
    edited = re.compile(rb'<c r="[BD]2".*?</c>')
    assert edited.sub(b"", after[SHEET]) == edited.sub(b"", before[SHEET])
    sheet = openpyxl.load_workbook(rich.path, data_only=True).active
    assert (sheet["B2"].font.italic, sheet["D2"].value.date(), sheet["E2"].value) == (
        True,
        date(2026, 5, 6),
        2,
    )
    assert rich.imported().unchanged == 2


def test_formulas_are_calculated_again_on_opening(site, rich):
    rich.patch(' fullCalcOnLoad="1"', "", "xl/workbook.xml")
    site.edit("/a", price=5)
    rich.exported()
    assert b'fullCalcOnLoad="1"' in rich.parts()["xl/workbook.xml"]


def test_a_formula_is_not_overwritten(site, rich):
    before = rich.path.read_bytes()
    site.edit("/a", gross=9, title="Cup")
    assert "E2 holds a formula" in rich.exported().skipped["/a"]
    assert rich.path.read_bytes() == before


def test_rows_keep_their_places_where_formulas_count_on_them(site, rich, change):
    relation = '<Relationship Id="c" Type="x/calcChain" Target="calcChain.xml"/></Relationships>'
    rich.repack({"xl/calcChain.xml": "<calcChain/>"}).patch(
        "</Relationships>", relation, "xl/_rels/workbook.xml.rels"
    )
    change(lambda content: content.delete("/a"))
    site.add_page("/c", title="Pan", since="2026-02-03", colour="red")
    assert "left empty" in rich.exported("all").warnings[0]
    rows = rich.rows()
    assert [(row[0], row[4], row[5]) for row in rows] == [
        *(("sku", "gross", "colour"), (None, None, None), ("b", "=C3*2", None), ("c", None, "red"))
    ]
    assert rows[3][3].date() == date(2026, 2, 3)
    assert not any("calcChain" in name or b"calcChain" in data for name, data in rich.parts().items())


def test_rows_close_up_in_a_plain_sheet(site, xlsx_file, change):
    xlsx_file.save(ROWS).imported()
    change(lambda content: content.delete("/a"))
    site.edit("/c", price=4)
    site.add_page("/d", title="Lid")
    xlsx_file.exported("all")
    assert xlsx_file.rows() == [ROWS[0], ROWS[2], ["c", "Pan", 4], ["d", "Lid", None]]


def test_an_excel_table_grows_with_its_rows(site, xlsx_file):
    book = workbook(ROWS)
    book.active.add_table(Table(displayName="Products", ref="A1:C4"))
    xlsx_file.save(book).imported()
    site.add_page("/d", title="Lid")
    xlsx_file.exported("all")
    table = openpyxl.load_workbook(xlsx_file.path).active.tables["Products"]
    assert (table.ref, table.autoFilter.ref) == ("A1:C5", "A1:C5")


def test_a_merged_cell_belongs_to_each_of_its_rows(site, xlsx_file, change):
    book = workbook(ROWS)
    book.active.merge_cells("C2:C3")
    assert [fields["price"] for fields in xlsx_file.save(book).pages().values()] == [1, 1, 3]
    site.edit("/a", price=5)
    change(lambda content: content.delete("/b"))
    skipped = xlsx_file.exported().skipped
    assert "C2 is merged" in skipped["/a"]
    assert "Row 3 shares" in skipped["/b"]


def test_markup_of_other_programs_is_read_and_edited(site, xlsx_file):
    def text(value):
        runs = f"<x:r><x:t>{value}</x:t></x:r><x:rPh sb='0' eb='1'><x:t>guide</x:t></x:rPh>"
        return f'<x:c t="inlineStr"><x:is>{runs}</x:is></x:c>'

    rows = "".join(f"<x:row>\n {text(a)}\n {text(b)}</x:row>\n" for a, b in [("sku", "name"), ("a", "Mug")])
    namespace = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
    xml = f'<x:worksheet xmlns:x="{namespace}"><x:sheetData>{rows}</x:sheetData></x:worksheet>'
    assert xlsx_file.save(ROWS).repack({SHEET: xml}).pages() == {"/a": {"sku": "a", "title": "Mug"}}
    site.edit("/a", title="Cup", price=2)
    xlsx_file.exported()
    assert xlsx_file.rows() == [["sku", "name", "price"], ["a", "Cup", 2]]


def test_several_tables_need_the_sheet_setting(site, xlsx_file):
    book = workbook(ROWS)
    other = book.create_sheet("Brands")
    other.append(["id", "name"])
    other.append(["acme", "Acme"])
    assert "Set sheet to one of: Sheet, Brands" in xlsx_file.save(book).imported().error
    assert "no sheet 'x'" in xlsx_file.imported(sheet="x").error
    xlsx_file.imported(sheet="brands")
    assert list(xlsx_file.pages(sheet="Sheet")) == ["/a", "/acme", "/b", "/c"]


ENTITIES = '<!DOCTYPE x [<!ENTITY a "aa"><!ENTITY b "&a;&a;">]><x>&b;</x>'
DAMAGE = {
    "zip bomb": (lambda file: file.repack({"xl/big.xml": b" " * 30_000_000}), "may unpack to at most"),
    "entities in a sheet": (lambda file: file.repack({SHEET: ENTITIES}), "XML entities"),
    "entities in styles": (lambda file: file.repack({"xl/styles.xml": ENTITIES}), "XML entities"),
    "a million columns": (lambda file: file.patch('r="C4"', 'r="BDWGN4"'), "2,000 columns"),
    "a billion rows": (lambda file: file.patch('row r="4"', 'row r="1000000000"'), "1,048,576 rows"),
    "a vast formula": (lambda file: file.patch("<v>3", '<f t="array" ref="C4:XFD99999">1</f><v>3'), "cells"),
    "deep XML": (lambda file: file.repack({SHEET: "<a>" * 100_000}), "deeper or longer"),
    "cut off": (lambda file: file.save(file.path.read_bytes()[:-200]), "damaged, cut off"),
    "half a sheet": (lambda file: file.patch("</sheetData>", ""), "damaged, cut off"),
    "text": (lambda file: file.save("sku,name\n"), "no XLSX file"),
}


@pytest.mark.parametrize("kind", DAMAGE)
def test_a_damaged_or_vast_workbook_is_refused(site, xlsx_file, kind):
    before, (damage, cause) = xlsx_file.save(ROWS).pages(), DAMAGE[kind]
    assert cause in damage(xlsx_file).imported().error
    assert site.pages() == before


def test_a_sheet_that_only_claims_to_be_vast_is_read(xlsx_file):
    assert len(xlsx_file.save(ROWS).patch('ref="A1:C4"', 'ref="A1:XFD1048576"').pages()) == 3
