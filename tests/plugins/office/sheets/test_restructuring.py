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


def test_appending_stretches_a_sum_above_or_beside_the_data(built):
    rows = [["Sum", "=SUM(B4:B6)"], [], ["Name", "Price", "So far"]]
    rows += [
        ["a", 1, "=SUM(B$4:B4)"],
        ["b", 2, "=SUM(B$4:B5)", None, "=MAX(B4:B6)"],
        ["c", 3, "=SUM(B$4:B6)"],
    ]
    sheet = built(rows).edit({"op": "append", "rows": [["d", 4]]}).loaded().active
    found = [sheet[cell].value for cell in ("B1", "E5", "C6", "C7")]
    assert found == ["=SUM(B4:B7)", "=MAX(B4:B7)", "=SUM(B$4:B6)", "=SUM(B$4:B7)"]


def test_a_copy_calculates_with_its_own_named_cells(prices):
    book = prices.edit({"op": "copy_sheet", "name": "Copy"}, {"op": "set", "range": "C2", "values": 100})
    loaded = book.loaded()
    assert loaded["Copy"].defined_names["Counts"].value == "'Copy'!$C$2:$C$4"
    assert loaded.defined_names["Counts"].value == "Data!$C$2:$C$4"
    assert "2 | 100" in book.rows(sheet="Copy", range="Counts")
    assert "2 | 2" in book.rows(range="Counts")


def test_a_group_goes_with_its_last_sparkline(built):
    book = built([[1, 2], [3, 4]], lambda _, sheet: sheet.add_sparkline("C1", {"range": "A1:B1"}))
    assert b"sparkline" not in book.edit({"op": "delete_rows", "rows": [1]}).parts["xl/worksheets/sheet1.xml"]


@pytest.mark.parametrize(
    ("operation", "shown"),
    [
        ({"op": "move_sheet", "sheet": "Feb", "position": 4}, "1 | =SUM(Jan:Mar!A1) (no saved value)"),
        ({"op": "rename_sheet", "sheet": "Feb", "name": "F"}, '2 | =INDIRECT("Feb!A1") (no saved value)'),
        ({"op": "delete_sheet", "sheet": "Mar"}, "1 | =SUM('Jan:Feb'!A1) (no saved value)"),
    ],
    ids=["moved", "renamed", "deleted"],
)
def test_formulas_that_depend_on_the_order_and_names_of_sheets(built, operation, shown):
    def more(book, sheet):
        for title in ("Jan", "Feb", "Mar"):
            book.add_worksheet(title).write("A1", 1)
        sheet.write_formula("A1", "=SUM(Jan:Mar!A1)", None, 3)
        sheet.write_formula("A2", '=INDIRECT("Feb!A1")', None, 1)

    assert shown in built(more=more).edit(operation).rows(sheet="Data")


def test_a_table_agrees_with_its_row_of_totals(built):
    columns = [{"header": "Name", "total_string": "Total"}, {"header": "Price", "total_function": "sum"}]
    table = {"total_row": True, "columns": columns, "data": [["a", 1]]}
    book = built(more=lambda _, sheet: sheet.add_table("A1:B3", table)).edit(
        {"op": "set", "range": "A3", "values": "Most"}, {"op": "formula", "range": "B3", "formula": "MAX(B2)"}
    )
    name, price = book.loaded().active.tables["Table1"].tableColumns
    assert name.totalsRowLabel == "Most"
    assert (price.totalsRowFunction, price.totalsRowFormula.attr_text) == ("custom", "MAX(B2)")


def test_both_ends_of_a_range_may_name_their_sheet(built):
    book = built([[1], [2], ["=SUM(Data!A1:Data!A2)"]]).edit({"op": "insert_rows", "before": 1})
    assert formulas(book, "Data") == ["=SUM(Data!A2:Data!A3)"]


def test_appending_stretches_both_halves_of_a_data_bar(built):
    bar = {"type": "data_bar", "bar_solid": True}
    book = built([["N"], [1], [2]], lambda _, sheet: sheet.conditional_format("A2:A3", bar))
    xml = book.edit({"op": "append", "rows": [[3]]}).parts["xl/worksheets/sheet1.xml"]
    assert b'sqref="A2:A4"' in xml
    assert b"<xm:sqref>A2:A4<" in xml


@pytest.mark.parametrize(
    "operation",
    [{"op": "filter", "remove": True}, {"op": "table", "range": "A1:A3"}],
    ids=["gone", "replaced"],
)
def test_rows_come_back_when_their_filter_goes(built, operation):
    def more(_, sheet):
        sheet.autofilter("A1:A3")
        sheet.filter_column("A", "x == 1")
        sheet.set_row(2, options={"hidden": True})
        sheet.write_formula("A5", "=SUBTOTAL(9,A2:A3)", None, 1)

    rows = built([["N"], [1], [2]], more).edit(operation).rows()
    assert rows[2:] == ["3 | 2", "5 | =SUBTOTAL(9,A2:A3) (no saved value)"]
