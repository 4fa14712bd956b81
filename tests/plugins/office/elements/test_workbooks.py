import re

import openpyxl
import pytest
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.chart import BarChart, Reference
from openpyxl.styles import Font

from copydesk import InvalidInput
from support.libreoffice import convert


@pytest.fixture
def prices(book):
    rows = [["Tea", "Price"], ["Green", 3], ["Black", 4], ["White", 5], ["All", {"formula": "SUM(B2:B4)"}]]
    book.add("/", "sheet", name="Price list", values=rows)
    return book


def sheet_of(book):
    return openpyxl.load_workbook(book.stream).worksheets[0]


def test_cells_have_paths(prices):
    assert openpyxl.load_workbook(prices.stream).sheetnames == ["Price list"]
    assert '/Price list/row[2] "A: Green | B: 3"' in prices.read()
    assert prices.get("/price list/b5")["formula"] == "=SUM(B2:B4)"
    assert prices.get("'Price list'!B2")["value"] == prices.get("/sheet[1]/row[2]/cell[2]")["value"] == 3
    assert prices.read("query", type="cell", text="bla").splitlines()[1] == '/Price list/A3 "Black"'
    assert prices.read("query", where="formula").splitlines()[1].startswith("/Price list/B5")
    assert "Price list" in prices.refusal({"op": "set", "path": "/Prices/A1", "value": 1})
    assert "cells such as B2" in prices.refusal({"op": "set", "path": "/Price list/XFE1", "value": 1})


def test_text_stays_text_and_only_formula_makes_a_formula(book):
    report = book.set("/Sheet1/A1", values=["=1+1", "007", "2026-03-01", "#N/A", {"date": "2026-03-01"}])
    book.set("/Sheet1/A2:B2", formula="LEN(A1)")
    texts, formulas = sheet_of(book).iter_rows()
    assert [cell.data_type for cell in texts] == ["s", "s", "s", "s", "d"]
    assert (texts[0].value, str(texts[4].value)) == ("=1+1", "2026-03-01 00:00:00")
    assert [cell.value for cell in formulas[:2]] == ["=LEN(A1)", "=LEN(B1)"]
    assert "is text" in report


def test_rows_are_removed_after_the_batch_and_formulas_follow(prices):
    prices.edit(
        {"op": "remove", "path": "/Price list/row[2]"},
        {"op": "set", "path": "/Price list/B3", "value": 40},
        {"op": "add", "path": "/Price list", "type": "row", "values": ["Note"]},
    )
    assert list(sheet_of(prices).values)[1:] == [
        ("Black", 40),
        ("White", 5),
        ("All", "=SUM(B2:B3)"),
        ("Note", None),
    ]


def test_sheets_are_renamed_moved_and_removed(prices):
    prices.edit(
        {"op": "add", "type": "sheet", "name": "Sum"},
        {"op": "set", "path": "/Sum/A1", "formula": "='Price list'!B5"},
        {"op": "set", "path": "/Price list", "name": "Teas"},
        {"op": "move", "path": "/Sum", "before": "/Price list"},
    )
    assert sheet_of(prices)["A1"].value.replace("'", "") == "=Teas!B5"
    assert "already" in prices.refusal({"op": "set", "path": "/Sum", "name": "teas"})
    prices.edit({"op": "remove", "path": "/Teas"})
    assert "A1: Its formula refers to something that has been deleted" in prices.read("validate")
    assert "needs a visible sheet" in prices.refusal({"op": "remove", "path": "/Sum"})


def test_an_edit_keeps_formats_and_charts(book):
    made = openpyxl.Workbook()
    made.active["A1"], made.active["A1"].font = 1, Font(name="Georgia", italic=True)
    chart = BarChart()
    chart.add_data(Reference(made.active, 1, 1, 1, 1))
    made.active.add_chart(chart)
    book.take(made)
    book.edit(
        {"op": "set", "path": "/Sheet/A1", "value": 2, "bold": True},
        {"op": "set", "path": "/Sheet/column[A]", "width": 30},
    )
    font = sheet_of(book)["A1"].font
    assert (font.name, font.italic, font.bold) == ("Georgia", True, True)
    assert sheet_of(book).column_dimensions["A"].width == 30
    assert "xl/charts/chart1.xml" in book.parts


@pytest.mark.parametrize("is_resaved", [False, True], ids=["inline", "shared"])
def test_a_cell_that_loses_its_mixed_formats_is_named(book, is_resaved):
    made = openpyxl.Workbook()
    mixed = CellRichText("Tea is ", TextBlock(InlineFont(b=True), "dear"))
    made.active.append([mixed, "Tea", mixed, mixed])
    book.take(made)
    if is_resaved:
        book.data = convert("a.xlsx", book.data, "xlsx")

    report = book.edit(
        {"op": "replace", "path": "/Sheet/A1:B1", "find": "Tea", "with": "Jam"},
        {"op": "set", "path": "/Sheet/C1", "value": "Other"},
        {"op": "set", "path": "/Sheet/D1", "value": "Tea is dear"},
    )

    assert re.findall(r"/Sheet/(\w+) had mixed formats", report) == ["A1", "C1"]
    assert isinstance(openpyxl.load_workbook(book.stream, rich_text=True).active["D1"].value, CellRichText)


@pytest.mark.parametrize("action", ["view", "validate"])
def test_a_large_workbook_is_left_to_the_spreadsheet_tools(prices, monkeypatch, action):
    monkeypatch.setattr("copydesk_plugins.office.elements.workbooks.workbook.MAX_CELLS", 10)
    assert prices.read(action)
    prices.set("/Price list/C1", value="One more")
    with pytest.raises(InvalidInput, match=r"more than 10 cells\. Use read_workbook"):
        prices.read(action)
