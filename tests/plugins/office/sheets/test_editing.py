import io

import pytest
from PIL import Image

TEXTS = ["=1+1", "+49 30", "@x", "#N/A", "007", "2026-03-01", "TRUE", " a\nb "]


def formula(text, cells="F1", **more):
    return {"op": "formula", "range": cells, "formula": text, **more}


def test_text_stays_text(new):
    book = new.edit(
        {"op": "set", "range": "A1", "values": [TEXTS], "header": True},
        {"op": "append", "rows": [TEXTS]},
        {"op": "table", "range": "A1:H2"},
    )
    for row in book.loaded().active:
        assert [(cell.value, cell.data_type) for cell in row] == [(text, "s") for text in TEXTS]
    assert new.edit({"op": "set", "range": "A1", "values": "_x0041_"}).rows() == ["1 | _x0041_"]


@pytest.mark.parametrize(
    ("value", "said"),
    [
        ("x" * 32_768, "32,767 characters"),
        ("a\x07", "U+0007"),
        (12345678901234567, "Give it as text"),
        ({"date": "1.3.2026"}, "is no date"),
        ({"date": "1850-01-01"}, "before 1900"),
        ({"formula": "1"}, "operation of its own"),
    ],
    ids=["long", "illegal", "digits", "date", "early", "formula"],
)
def test_what_a_cell_cannot_hold_is_refused(new, value, said):
    assert said in new.refusal({"op": "set", "range": "A1", "values": [[value]]})


def test_a_date_follows_the_workbooks_calendar(built):
    book = built(date_1904=True).edit({"op": "set", "range": "A1", "values": {"date": "2026-03-01"}})
    assert book.loaded().active["A1"].value.isoformat() == "2026-03-01T00:00:00"


@pytest.mark.parametrize(
    ("typed", "stored"),
    [
        ('textjoin("ifs(",TRUE,A1:A2)', '=_xlfn.TEXTJOIN("ifs(",TRUE,A1:A2)'),
        ("=LET(x,2,x*A1)", "=_xlfn.LET(_xlpm.x,2,_xlpm.x*A1)"),
        ("=IFERROR('Sums'!A1%,#N/A)", "=IFERROR('Sums'!A1%,#N/A)"),
    ],
)
def test_formulas_are_stored_as_excel_needs_them(prices, typed, stored):
    assert prices.edit(formula(typed)).loaded().active["F1"].value == stored


@pytest.mark.parametrize(
    ("typed", "said"),
    [
        ('WEBSERVICE("http://example.com")', "outside"),
        ('_xlfn.webservice ("x")', "outside"),
        ('HYPERLINK("http://example.com/"&A1)', "outside"),
        ("cmd|' /c x'!A1", "outside"),
        ("[1]Data!A1", "outside"),
        ("'C:\\a\\[b.xlsx]Data'!A1", "outside"),
        ("other.xlsx!Name", "no sheet"),
        ("SUMME(A1)", "English"),
        ("SUM(A1;A2)", "commas"),
        ("SUM(A1", "not finished"),
        ("UNIQUE(A1:A4)", "array"),
    ],
)
def test_formulas_that_are_refused(prices, typed, said):
    assert said in prices.refusal(formula(typed))


def test_a_formula_fills_its_range(prices):
    sheet = (
        prices.edit(formula("B2*$C$2", "E2:F3"), formula("SORT(A2:A4)", "H2:H4", array=True)).loaded().active
    )
    assert sheet["F3"].value == "=C3*$C$2"
    assert (sheet["H2"].value.ref, sheet["H2"].value.text) == ("H2:H4", "=_xlfn._xlws.SORT(A2:A4)")


def test_a_style_changes_only_what_it_names(prices):
    book = prices.edit(
        {"op": "style", "range": "B:B", "color": "red"},
        {"op": "style", "range": "A2:B2", "bold": True, "fill": "FFFF00"},
        {"op": "style", "range": "C2", "number_format": '0 "pcs"'},
    )
    sheet = book.loaded().active
    cell = sheet["B2"]
    assert (cell.font.b, cell.font.color.rgb, cell.fill.fgColor.rgb) == (True, "FFFF0000", "FFFFFF00")
    assert (cell.number_format, sheet["C2"].number_format, sheet["B3"].font.b) == ("0.00 €", '0 "pcs"', False)


def test_new_sheets_fit_their_content_unless_told(new):
    rows = [["A rather long product name", "b", "c"], ["x", "y", "z"]]
    book = new.edit({"op": "set", "range": "A1", "values": rows}, {"op": "size", "range": "C", "width": 40})
    widths = [column.width for column in book.loaded().active.column_dimensions.values()]
    assert widths[0] > 25 > widths[1]
    assert widths[2] == 40


def test_one_column_of_several_that_share_a_width(built):
    book = built(more=lambda _, sheet: sheet.set_column_pixels("A:E", 140))
    columns = book.edit({"op": "size", "range": "C", "width": 5}).loaded().active.column_dimensions.values()
    assert [(each.min, each.max, each.width) for each in columns] == [(1, 2, 20), (3, 3, 5), (4, 5, 20)]


def test_features_are_added_and_removed(prices):
    Image.new("RGB", (40, 20)).save(picture := io.BytesIO(), "webp")
    book = prices.edit(
        {"op": "filter", "range": "A:D"},
        {"op": "freeze", "rows": 1, "columns": 1},
        {"op": "merge", "range": "F1:G1"},
        {"op": "name", "name": "Prices", "range": "B2:B4"},
        {"op": "link", "range": "A2", "to": "https://example.com/a b"},
        {"op": "comment", "range": "A3", "text": "Why?"},
        {"op": "picture", "file": "p.webp", "at": "H5"},
        {"op": "size", "range": "3", "hidden": True},
        {"op": "protect", "password": "pw"},
        files={"p.webp": picture.getvalue()},
    )

    def features(book):
        loaded = book.loaded()
        sheet = loaded.active
        link, note = sheet["A2"].hyperlink, sheet["A3"].comment
        return [
            *(
                sheet.auto_filter.ref,
                sheet.freeze_panes,
                str(sheet.merged_cells),
                "Prices" in loaded.defined_names,
            ),
            *(link and link.target, note and note.text, len(sheet._images)),
            *(sheet.row_dimensions[3].hidden, sheet.protection.sheet),
        ]

    assert features(book) == [
        "A1:D4",
        "B2",
        "F1:G1",
        True,
        "https://example.com/a%20b",
        "Why?",
        1,
        True,
        True,
    ]
    assert "password" in book.refusal({"op": "protect", "remove": True})
    bare = book.edit(
        {"op": "filter", "remove": True},
        {"op": "freeze", "rows": 0},
        {"op": "clear", "range": "A1:XFD1048576", "what": "all"},
        {"op": "name", "name": "prices", "remove": True},
        {"op": "delete_drawing", "at": "H5"},
        {"op": "size", "range": "3", "hidden": False},
        {"op": "protect", "password": "pw", "remove": True},
    )
    assert not any(features(bare))
    assert not bare.rows(sheet="Data")
    assert not any("media" in name for name in bare.parts)


def test_a_tables_columns_follow_its_header(prices):
    book = prices.edit({"op": "table", "range": "A:D", "name": "Stock"}, formula("[@Price]*2", "D2:D4"))
    sheet = book.edit({"op": "set", "range": "B1", "values": "Net price"}).loaded().active
    assert sheet.tables["Stock"].column_names == ["Name", "Net price", "Count", "Sum"]
    assert sheet["D3"].value == "=Stock[[#This Row],[Net price]]*2"
    assert "must differ" in book.refusal({"op": "set", "range": "B1", "values": "name"})
    assert "Formulas refer to Stock" in book.refusal({"op": "delete_table", "name": "Stock"})
    assert (
        not book.edit({"op": "clear", "range": "D2:D4"}, {"op": "delete_table", "name": "stock"})
        .loaded()
        .active.tables
    )


@pytest.mark.parametrize(
    ("operation", "said"),
    [
        ({"op": "merge", "range": "A1:B1"}, "would lose what is in B1"),
        ({"op": "set", "range": "A1:B1", "values": [[1, 2, 3]]}, "do not fit"),
        ({"op": "set", "range": "XFD1", "values": [[1, 2]]}, "beyond"),
        ({"op": "style", "range": "A1:Z1000000", "bold": True}, "A batch can change"),
        ({"op": "style", "range": "A1", "number_format": "currency"}, "no number format"),
        ({"op": "link", "range": "A1", "to": "file:///etc/passwd"}, "http, https or mailto"),
        ({"op": "add_sheet", "name": "data"}, "already"),
        ({"op": "add_sheet", "name": "a/b"}, "none of"),
        ({"op": "name", "name": "Q1", "range": "A1"}, "cannot be a name"),
        ({"op": "chart", "type": "pie", "range": "A1:A4", "categories": "A2:A4"}, "no numbers"),
    ],
)
def test_refusals(prices, operation, said):
    assert said in prices.refusal(operation)


@pytest.mark.parametrize(
    "operation",
    [
        *({"op": name} for name in ("clear", "unmerge", "table", "filter", "size")),
        {"op": "set", "values": 1},
        {"op": "formula", "formula": "1"},
        {"op": "style", "bold": True},
        {"op": "size", "width": 12},
        {"op": "name", "name": "Everything"},
        {"op": "chart", "type": "line"},
    ],
    ids=str,
)
def test_the_whole_sheet_means_the_part_that_is_used(prices, operation):
    assert prices.edit(operation | {"range": "A1:XFD1048576"}).loaded().active.dimensions.endswith(":D4")


@pytest.mark.parametrize(
    "operation",
    [
        {"op": "merge"},
        {"op": "link", "to": "A1"},
        {"op": "comment", "text": "x"},
        {"op": "size", "height": 9},
    ],
    ids=str,
)
def test_the_whole_sheet_is_too_much_for_some(prices, operation):
    assert f"({operation['op']})" in prices.refusal(operation | {"range": "A1:XFD1048576"})
