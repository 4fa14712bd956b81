import pytest

CHART = "xl/charts/chart1.xml"


def formulas(book, title="Sums"):
    return [cell.value for row in book.loaded()[title] for cell in row if cell.data_type == "f"]


def test_a_renamed_sheet_is_followed_everywhere_and_values_stay(prices):
    book = prices.edit({"op": "rename_sheet", "name": "Bob's list"})
    assert formulas(book) == ["=SUM('Bob''s list'!D2:D4)", "=SUM(Counts)", "='Bob''s list'!A3&\" Data!A3\""]
    assert book.loaded().defined_names["Counts"].value == "'Bob''s list'!$C$2:$C$4"
    assert b"'Bob''s list'!$B$2:$B$4" in book.parts[CHART]
    assert book.rows(sheet="Sums") == prices.rows(sheet="Sums")


def test_an_old_name_can_be_used_again(prices):
    book = prices.edit(
        {"op": "rename_sheet", "name": "Old"},
        {"op": "add_sheet", "name": "Data"},
        {"op": "formula", "range": "Sums!A2", "formula": "Data!A1"},
    )
    assert formulas(book)[:2] == ["=SUM('Old'!D2:D4)", "=Data!A1"]


def test_deleting_a_sheet_warns_of_what_referred_to_it(prices):
    book = prices.edit({"op": "delete_sheet", "sheet": "Data"})
    assert "#REF!: Sums!A1, Sums!A3, a chart on Sums, the name Counts." in book.warnings
    assert book.rows()[1] == "2 | =SUM(Counts) (no saved value)"
    assert not any(b"sheet1.xml" in data or "sheet1" in name for name, data in book.parts.items())
    assert "needs one sheet" in book.refusal({"op": "delete_sheet", "sheet": "Sums"})


def test_a_copy_has_its_own_tables_and_charts(prices):
    book = prices.edit(
        {"op": "table", "range": "A1:D4", "name": "Stock"},
        {"op": "formula", "range": "F1", "formula": "SUM(Stock[Sum])"},
        {"op": "chart", "type": "pie", "range": "A1:B4"},
        {"op": "copy_sheet", "name": "Copy"},
    )
    copy = book.loaded()["Copy"]
    assert (list(copy.tables), copy["F1"].value) == (["Stock_2"], "=SUM(Stock_2[Sum])")
    assert copy._charts[0].series[0].val.numRef.f == "'Copy'!$B$2:$B$4"
    assert book.loaded()["Data"]._charts[0].series[0].val.numRef.f == "'Data'!$B$2:$B$4"


def test_a_moved_or_hidden_sheet_keeps_its_print_area(built):
    def more(book, sheet):
        sheet.print_area("A1:B2")
        book.add_worksheet("Other")

    book = (
        built(more=more)
        .edit({"op": "move_sheet", "position": 2}, {"op": "hide_sheet", "sheet": "Data"})
        .loaded()
    )
    assert (book.sheetnames, book.active.title) == (["Other", "Data"], "Other")
    assert (book["Data"].sheet_state, book["Data"].print_area) == ("hidden", "'Data'!$A$1:$B$2")


def test_inserted_rows_move_references_and_keep_values(prices):
    book = prices.edit({"op": "insert_rows", "before": 3, "count": 2})
    assert formulas(book, "Data") == ["=B2*C2", "=B5*C5", "=B6*C6"]
    assert formulas(book)[::2] == ["=SUM(Data!D2:D6)", '=Data!A5&" Data!A3"']
    assert b"$B$2:$B$6" in book.parts[CHART]
    assert book.rows()[-1] == "6 | Jug | 7 | 1 | 7"
    assert book.loaded().active["B4"].number_format == "0.00 €"


def test_deleted_rows_take_their_things_along(built):
    def more(book, sheet):
        sheet.write_comment("A2", "goes")
        sheet.write_comment("A4", "stays")
        sheet.merge_range("C4:D4", "merged")
        sheet.write_formula("E1", "=A2")
        sheet.conditional_format(
            "A2:A5", {"type": "formula", "criteria": "=A2>1", "format": book.add_format()}
        )
        sheet.add_sparkline("F4", {"range": "A2:A5"})

    book = built([[n] for n in range(1, 6)], more).edit({"op": "delete_rows", "rows": [2, "5:9"]})
    sheet = book.parts["xl/worksheets/sheet1.xml"]
    assert "Merged: C3:D3\nComment on A3: stays" in book.read()
    assert "now give #REF!: Data!E1." in book.warnings
    assert b'sqref="A2:A3"' in sheet
    assert b"<formula>A2&gt;1</formula>" in sheet
    assert b"<xm:f>Data!A2:A3</xm:f><xm:sqref>F3</xm:sqref>" in sheet
    assert book.parts["xl/drawings/vmlDrawing1.vml"].count(b"<x:Row>") == 1


def test_appending_continues_formats_formulas_and_ranges(prices):
    book = prices.edit({"op": "filter"}).edit(
        {"op": "append", "rows": [{"name": "Cup", "Price": 2}, ["Pan"]]}
    )
    sheet = book.loaded().active
    assert [cell.value for cell in sheet[5]] == ["Cup", 2, None, "=B5*C5"]
    assert (sheet["B6"].number_format, sheet.auto_filter.ref, sheet.dimensions) == (
        "0.00 €",
        "A1:D6",
        "A1:D6",
    )
    assert "cover the new rows: Sums!A1, a chart on Sums, the name Counts." in book.said
    assert formulas(book)[0] == "=SUM(Data!D2:D6)"


def test_appending_goes_above_totals_and_leaves_running_sums(built):
    rows = [
        ["Name", "Sum", "So far"],
        ["a", 1, "=SUM(B$2:B2)"],
        ["b", 2, "=SUM(B$2:B3)"],
        [],
        ["All", "=SUM(B2:B3)"],
    ]
    book = built([*rows, ["A note"]]).edit({"op": "append", "rows": [["c", 3]]})
    assert formulas(book, "Data") == ["=SUM(B$2:B2)", "=SUM(B$2:B3)", "=SUM(B$2:B4)", "=SUM(B2:B4)"]
    assert book.rows()[-1] == "7 | A note"


@pytest.mark.parametrize(("has_totals", "area"), [(False, "B2:C5"), (True, "B2:C6")])
def test_appending_grows_a_table(built, has_totals, area):
    columns = [{"header": "Name", "total_string": "All"}, {"header": "Sum", "total_function": "sum"}]
    options = {"data": [["a", 1], ["b", 2]], "total_row": has_totals}
    options["columns"] = columns if has_totals else [{"header": "Name"}, {"header": "Sum"}]
    book = built(more=lambda _, sheet: sheet.add_table(1, 1, 3 + has_totals, 2, options))
    sheet = book.edit({"op": "append", "rows": [["c", 3]]}).loaded().active
    assert (sheet.tables["Table1"].ref, sheet.tables["Table1"].autoFilter.ref) == (area, "B2:C5")
    assert sheet["B5"].value == "c"
    assert "must keep its header" in book.refusal({"op": "delete_rows", "rows": 2})
