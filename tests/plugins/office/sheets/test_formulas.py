import pytest
from openpyxl.worksheet.formula import ArrayFormula


def formula(text, cells="F2"):
    return {"op": "formula", "sheet": "Data", "range": cells, "formula": text}


@pytest.fixture
def book(new):
    rows = [["Name", "Price", "No. #"], ["a", 1, 2], ["b", 3, 4], ["a", 5, 6]]
    return new.edit(
        {"op": "set", "sheet": "Data", "range": "A1", "values": rows},
        {"op": "table", "range": "A1:C4", "name": "Goods"},
        {"op": "name", "name": "Prices", "range": "B2:B4"},
        {"op": "add_sheet", "name": "2024"},
        {"op": "add_sheet", "name": "Q1"},
    )


@pytest.mark.parametrize(
    ("typed", "said"),
    [
        ("A1==B1", "= after ="),
        ("A1=>2", "> after ="),
        ("A1&&B1", "& after &"),
        ("*A1", "at its start"),
        ("2(A1)", "( after 2"),
        ('A1 "x"', '"x" after A1'),
        ("IF(A1 AND B1,1,2)", "AND after A1"),
        ("SUM(A1+)", ") after +"),
        ("()", ") after ("),
        ("1,5*A1", "decimals with a point"),
        ("A1>1.3.2026", "no number"),
        ("SUM({A1,2})", "between { and }"),
        (f'"{"x" * 256}"', "255 characters"),
        ("ROUND(A1)", "ROUND is 2, not 1"),
        ("IF(A1,1,2,3)", "IF is 2 to 3, not 4"),
        ("SUM()", "not 0"),
        ("SUM(Goods[Cost])", "It has: Name, Price, No. #"),
        ("SUM(Wares[Price])", "There are: Goods"),
    ],
    ids=lambda text: text[:20],
)
def test_what_excel_could_not_open_is_refused(book, typed, said):
    assert said in book.refusal(formula(typed))


@pytest.mark.parametrize(
    "typed",
    [
        '=IF(A1<>"",-B2%,)',
        "=IF(B2 >= .5, , 1E-3)+--(B2<=2)",
        "=SUM(B2:INDEX(B:B,3),(B2,B4),B2:C3 C2:C4)",
        '=SUM({1,-2;"a",TRUE})+PI()',
        "=SUM(Goods[[#Data],[price]:[No. '#]])",
        "=_xlfn.LAMBDA(_xlpm.x,_xlpm.x+1)(2)",
        "=SUMPRODUCT((A2:A4=A2)*B2:B4)",
        "=ROUND(Prices*2,1)",
        "=SUM(B2:B4)*2",
    ],
)
def test_what_excel_can_open_is_stored_as_it_is(book, typed):
    assert book.edit(formula(typed)).loaded()["Data"]["F2"].value == typed


def test_a_sheet_that_is_named_like_a_cell_or_a_number_is_quoted(book):
    stored = book.edit(formula("2024!A1+Q1!A1+Data!B2")).loaded()["Data"]["F2"].value
    assert stored == "='2024'!A1+'Q1'!A1+Data!B2"


def test_a_column_can_be_used_as_soon_as_it_is_named(book):
    header = {"op": "set", "sheet": "Data", "range": "B1", "values": "Cost"}
    assert book.edit(header, formula("SUM(Goods[Cost])")).loaded()["Data"]["F2"].value == "=SUM(Goods[Cost])"


def test_a_formula_sees_all_of_the_ranges_that_it_gathers(book, libreoffice):
    results = {
        'SUM(IF(A2:A4="a",B2:B4))': 6,
        'INDEX(C2:C4,MATCH(1,(A2:A4="a")*(B2:B4=5),0))': 6,
        "SUM(B2:B4*C2:C4)": 44,
        "MAX(LEN(A1:A4))": 4,
        "SUM(1/COUNTIF(A2:A4,A2:A4))": 2,
        "SUM(Prices*2)": 18,
        "SUM(Goods[Price]*2)": 18,
    }
    edited = book.edit(*(formula(text, f"F{row}") for row, text in enumerate(results, 1)))
    assert [cell.value for cell in edited.loaded(data_only=True)["Data"]["F"]] == list(results.values())


def test_appending_continues_an_array_formula(built):
    book = built([["Name", "Most"], ["a"], ["b"]]).edit(formula("MAX(LEN(A$2:A2)*1,A2:A2*1)", "B2:B3"))
    continued = book.edit({"op": "append", "rows": [["c"]]}).loaded()["Data"]["B4"].value
    assert isinstance(continued, ArrayFormula)
    assert (continued.ref, continued.text) == ("B4", "=MAX(LEN(A$2:A4)*1,A4:A4*1)")


def test_what_replaces_a_text_loses_its_mark(built):
    book = built().edit({"op": "set", "range": "A1", "values": [["=1+1", "=1+1", "-", "-"]]})
    book = book.edit(formula("1+1", "A1:B1"), {"op": "set", "range": "C1", "values": 5})
    assert [cell.quotePrefix for cell in book.loaded().active[1]] == [False, False, False, True]


@pytest.mark.parametrize(
    "operation",
    [
        {"op": "set", "range": "F2", "values": 1},
        {"op": "clear", "range": "F2:F3"},
        formula("B2:B4", "F3:F5") | {"array": True},
        {"op": "table", "range": "F1:F4"},
    ],
    ids=["set", "clear", "formula", "table"],
)
def test_an_array_formula_is_not_split(book, operation):
    filling = {"op": "set", "range": "F1", "values": "Twice"}, formula("B2:B4*2", "F2:F4") | {"array": True}
    assert "F2:F4" in book.refusal(*filling, operation)
    assert "F2:F4" in book.edit(*filling).refusal(operation)
    assert book.edit(*filling).edit({"op": "clear", "range": "F:F"}).rows(range="F:F") == []


def test_a_table_takes_no_array_of_several_cells(book):
    assert "the table Goods" in book.refusal(formula("B2:B4*2", "C2:C4") | {"array": True})
