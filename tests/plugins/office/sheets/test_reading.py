import re
from datetime import date, datetime, time

import pytest

from copydesk import InvalidInput

SHEET = "xl/worksheets/sheet1.xml"


@pytest.fixture
def sales(built):
    rows = [
        ["Sales of 2026"],
        [],
        ["Region", "Day", "Amount"],
        ["North", date(2026, 1, 5), 0.1],
        ["South", date(2026, 1, 9), 30],
        ["North", date(2026, 2, 1), 0.2],
        ["West", None, "n/a"],
        [None, None, "=SUM(C4:C7)"],
    ]
    return built(rows)


def test_a_path_alone_gives_the_sheets_and_the_first_rows(prices):
    text = prices.read()
    assert "Sheet 'Data': A1:D4, 4 filled rows\nSheet 'Sums': A1:A3, 3 filled rows; chart at C2" in text
    assert "Name Counts = Data!$C$2:$C$4" in text
    assert "row | A | B | C | D\n1 | Name | Price | Count | Sum\n2 | Teapot | 10.5 | 2 | 21" in text


@pytest.mark.parametrize("is_1904", [False, True])
def test_values_read_exactly(built, is_1904):
    def more(book, sheet):
        values = [
            (1067, "00000"),
            (0.195, "0%"),
            (1.23456789012345, "0.0"),
            (1.5, "[h]:mm"),
            (time(9, 30), "hh:mm"),
        ]
        for column, (value, code) in enumerate(values):
            sheet.write(1, column, value, book.add_format({"num_format": code}))

    book = built(
        [[date(2026, 3, 1), datetime.fromisoformat("2026-03-01 14:30"), "007", True, "a|b\nc"]],
        more,
        date_1904=is_1904,
    )
    assert book.rows() == [
        '1 | 2026-03-01 | 2026-03-01 14:30:00 | "007" | TRUE | "a|b\\nc"',
        "2 | 01067 | 19.5% | 1.23456789012345 | 36:00:00 | 09:30:00",
    ]


def test_formulas_show_on_request_and_whenever_they_have_no_value(prices, built, new):
    assert prices.rows(range="D2", formulas=True)[-1] == "2 | =B2*C2 → 21"
    assert built([["=1+1"]]).rows() == ["1 | =1+1 (no saved value)"]
    assert new.edit({"op": "formula", "range": "A1", "formula": "1+1"}).rows() == [
        "1 | =1+1 (no saved value)"
    ]


def test_a_shared_formula_reads_as_its_own(prices):
    book = prices.replacing(SHEET, b"<f>B2*C2</f>", b'<f t="shared" ref="D2:D3" si="0">B2*$C2</f>')
    book = book.replacing(SHEET, b"<f>B3*C3</f>", b'<f t="shared" si="0"/>')
    assert book.rows(range="D3", formulas=True)[-1] == "3 | =B3*$C3 → 12"
    edited = book.edit({"op": "set", "range": "D2", "values": 1})
    assert edited.rows(range="D3", formulas=True)[-1] == "3 | =B3*$C3 → 12"


def test_what_is_hidden_merged_linked_or_noted_is_marked(built):
    def more(book, sheet):
        sheet.set_row(1, options={"hidden": True})
        sheet.set_column("B:B", options={"hidden": True})
        sheet.merge_range("A3:B3", "both")
        sheet.write_comment("A1", "Look")
        sheet.write_url("A4", "https://example.com/", string="site")
        book.add_worksheet("Secret").hide()

    text = built([["a", "b"], ["c", "d"]], more).read()
    assert "'Secret': hidden" in text
    assert "2 (hidden) | c | d" in text
    assert "Merged: A3:B3\nHidden columns: B\nLink on A4: https://example.com/\nComment on A1: Look" in text


def test_a_wrong_size_and_a_stray_cell_do_no_harm(built):
    book = built([["a", "b"], [1, 2]], lambda _, sheet: sheet.write("XFD1048576", "stray"))
    book = book.replacing(SHEET, b'ref="A1:XFD1048576"', b'ref="A1"')
    assert "A1:XFD1048576, 3 filled rows; a long gap follows row 2" in book.read()
    assert book.rows(range="A1:XFD1048576") == ["1 | a | b", "2 | 1 | 2", "1048576 |  |  | stray"]
    edited = book.edit({"op": "append", "rows": [[3, 4]]}, {"op": "style", "range": "A:XFD", "bold": True})
    assert edited.rows()[2] == "3 | 3 | 4"


@pytest.mark.parametrize(
    "respell",
    [
        lambda xml: re.sub(rb' r="\w+"', b"", xml),
        lambda xml: re.sub(rb"<(/?)(?=\w)", rb"<\1x:", xml).replace(b"xmlns=", b"xmlns:x="),
        lambda xml: xml.replace(b"><", b">\n  <"),
        lambda xml: xml.replace(b"<row", b"<!-- <row r='9'> --><row"),
        lambda xml: xml.replace(b'"', b"'"),
        lambda xml: xml.decode().replace("UTF-8", "UTF-16").encode("utf-16"),
    ],
    ids=["no addresses", "prefixes", "indented", "comments", "apostrophes", "utf-16"],
)
def test_xml_may_be_spelt_in_any_way(prices, respell):
    book = prices.with_parts({SHEET: respell(prices.parts[SHEET])})
    assert book.read() == prices.read()
    edits = {"op": "set", "range": "C3", "values": 9}, {"op": "insert_rows", "before": 2}
    assert book.edit(*edits).rows(formulas=True) == prices.edit(*edits).rows(formulas=True)


def test_following_the_pages_gives_each_row_once(built):
    book, seen, onward = built([["Number", "Text"], *([n, "word " * 20] for n in range(500))]), [], "A:B"
    while onward:
        text = book.read(range=onward)
        assert len(text) <= 12_000
        assert "1 | Number | Text" in text
        seen += re.findall(r"^\d+ \| (\d+)", text, re.MULTILINE)
        onward = next(iter(re.findall(r"range='(.*?)'", text)), "")
    assert seen == [str(number) for number in range(500)]


def test_a_cell_longer_than_a_page_is_not_cut(built):
    book = built([["x" * 30_000]])
    pages = int(re.search(r"Page 1 of (\d)", book.read(range="A1"))[1])
    assert sum(book.read(range="A1", page=page + 1).count("x") for page in range(pages)) == 30_000


def test_a_summary_leaves_out_titles_and_totals(sales):
    text = sales.read(summary=True)
    assert "4 rows. Row 3 is taken as the header. Left out as totals: row 8." in text
    assert "C 'Amount': 3 numbers, sum 30.3, mean 10.1, median 0.2, min 0.1, max 30; 1 text" in text
    assert "B 'Day': 3 dates, 2026-01-05 to 2026-02-01" in text


def test_groups(sales):
    assert "North: 2 rows\n  C 'Amount': 2 numbers, sum 0.3," in sales.read(group_by="region")
    assert "2026-01: 2 rows\n  C 'Amount': 2 numbers, sum 30.1," in sales.read(group_by="Day:month")


@pytest.mark.parametrize(
    ("asked", "rows"),
    [
        ({"where": ["Amount > 0.1"]}, [5, 6]),
        ({"where": ["A = north", "Day >= 2026-02"]}, [6]),
        ({"where": ["Region ~ th", "Region != South"]}, [4, 6]),
        ({"sort": "-Amount"}, [5, 6, 4, 7]),
        ({"find": "WEST"}, [7]),
    ],
)
def test_choosing_rows(sales, asked, rows):
    assert [int(row.split()[0]) for row in sales.rows(**asked)] == [3, *rows]


def test_find_looks_in_every_sheet_and_a_range_may_be_a_name(prices):
    assert prices.rows(range="", find="mug")[-1] == "3 | Mug Data!A3"
    assert prices.rows(range="counts") == ["1 | Count", "2 | 2", "3 | 3", "4 | 1"]


@pytest.mark.parametrize(
    ("asked", "said"),
    [
        ({"sheet": "Nope"}, "There are: Data"),
        ({"range": "A0"}, "is no range"),
        ({"where": ["Cost > 1"]}, "one of: 'Region', 'Day', 'Amount'"),
        ({"where": ["Amount > lots"]}, "takes a number"),
        ({"sort": "SKU"}, "no column"),
    ],
)
def test_a_wrong_request_says_what_is_valid(sales, asked, said):
    with pytest.raises(InvalidInput, match=said):
        sales.read(**asked)


def test_dates_that_are_kept_as_text_can_be_grouped_and_compared(built):
    book = built([["Day", "Sum"], ["2026-01-05", 1], ["2026-01-09", 2], ["2026-02-01", 4]])
    assert "2026-01: 2 rows" in book.read(group_by="Day:month")
    assert book.rows(where=["Day > 2026-01"])[1:] == ['4 | "2026-02-01" | 4']


@pytest.mark.parametrize(
    "condition", ["Name = Mug AND Count > 1", 'Name = "Mug" or Name = "Jug"', "Price => 3", "Name =~ mug"]
)
def test_a_condition_with_two_signs_is_refused_and_not_left_to_match_nothing(prices, condition):
    with pytest.raises(InvalidInput, match="each condition by itself"):
        prices.read(where=[condition])


def test_a_value_may_hold_words_and_signs(built):
    book = built([["Name"], ["Salt and pepper"], ["> 5 kg"]])
    assert book.rows(where=["Name = salt and pepper"])[1:] == ["2 | Salt and pepper"]
    assert book.rows(where=['Name = "> 5 kg"'])[1:] == ["3 | > 5 kg"]
