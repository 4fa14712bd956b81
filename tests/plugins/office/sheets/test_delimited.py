from datetime import datetime

import pytest

from copydesk import InvalidInput


@pytest.mark.parametrize(
    "data",
    [
        'Name,Price\n"Café, big","1,200.50"\nMug,3\n'.encode(),
        "Name;Price\r\nCafé, big;1.200,50 €\r\nMug;3 €\r\n".encode("cp1252"),
        "Name\tPrice\rCafé, big\t1200.5\rMug\t3\r".encode("utf-16"),
        "sep=|\nName|Price\nCafé, big|1 200,5\nMug|3\nTotal|1203,5".encode("utf-8-sig"),
        "Prices, autumn\n\nName;Price\nCafé, big;1200,5\n;\nMug;3\n".encode(),
    ],
    ids=["plain", "german", "utf-16", "declared", "titled"],
)
def test_however_it_was_saved(file_of, data):
    text = file_of(data, "prices.csv").read(summary=True)
    assert "'Café, big' ×1" in text
    assert "B 'Price': 2 numbers, sum 1203.5," in text


def test_an_open_quote_is_refused(file_of):
    with pytest.raises(InvalidInput, match=r"Row 2 of a\.csv opens a quote"):
        file_of(b'a,b\n"x,1\ny,2\n', "a.csv").read()


def test_an_import_makes_numbers_only_of_figures(file_of):
    data = b"=Zip,Phone,Price,Note,Day,Id\n01067,+49 30,1.50,=1+1,2026-03-01,12345678901234567\n"
    data += b"10115,5,19%,#N/A,,1"
    sheet = file_of(data, "a.csv").edit(save_as="a.xlsx").loaded().active
    assert list(sheet.values)[1:] == [
        ("01067", "+49 30", 1.5, "=1+1", "2026-03-01", "12345678901234567"),
        ("10115", "5", 0.19, "#N/A", None, "1"),
    ]
    assert {cell.data_type for row in sheet for cell in row} == {"s", "n"}


def test_an_import_guesses_no_date_and_no_decimal_mark(new):
    files, asked = {"a.csv": b"Day;Weight\n01/02/2026;1.234\n"}, {"op": "import_csv", "file": "a.csv"}
    unsure = new.edit(asked, files=files)
    assert unsure.rows()[1] == '2 | 01/02/2026 | "1.234"'
    assert "1.234 in column B. Give decimal_mark" in unsure.said
    assert "date_order" in new.refusal(asked | {"dates": ["Day"]}, files=files)
    told = new.edit(asked | {"dates": ["Day"], "date_order": "DMY", "decimal_mark": ","}, files=files)
    assert list(told.loaded().active.values)[1] == (datetime(2026, 2, 1), 1234)  # noqa: DTZ001


def test_an_import_overwrites_nothing(prices):
    files, asked = {"a.csv": b"a,b\n1,2"}, {"op": "import_csv", "file": "a.csv"}
    assert "Data!A1 is filled" in prices.refusal(asked, files=files)
    assert prices.edit(asked | {"sheet": "New"}, files=files).rows(sheet="New") == ["1 | a | b", "2 | 1 | 2"]


def test_dates_are_compared_only_if_their_order_is_plain(file_of):
    plain = file_of(b"Day;Sum\n01.02.2026;3-\n24.01.2026;1", "a.csv")
    assert "Day': 1 date, 2026-02-01" in plain.read(where=["Day >= 2026-02"], summary=True)
    assert "sum -2" in plain.read(summary=True)
    unsure = file_of(b"Day,Sum\n01/02/2026,3", "a.csv")
    assert "Not compared, being text or without a saved value: 1 cell." in unsure.read(where=["Day > 2026"])


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("Preis\n1,50\n2,50\n", [("Preis",), (1.5,), (2.5,)]),
        ("1,5;2,5\n3,5;4,5\n", [(1.5, 2.5), (3.5, 4.5)]),
        ("Preis, netto;Preis, brutto\n1,5;2,5\n", [("Preis, netto", "Preis, brutto"), (1.5, 2.5)]),
        ('1,"a;b"\n2,"c;d"\n', [(1, "a;b"), (2, "c;d")]),
        ("Pos;Preis\n1.1;2,50\n1.10;3,50\n", [("Pos", "Preis"), ("1.1", 2.5), ("1.10", 3.5)]),
        ("12,00 EUR;CHF 3,50;4,50 zł;9,95 kr.;EUR12\n", [(12, 3.5, 4.5, 9.95, "EUR12")]),
    ],
    ids=["one column", "no header", "commas in the header", "quoted semicolons", "numbering", "currencies"],
)
def test_european_price_lists(file_of, text, rows):
    assert list(file_of(text.encode(), "a.csv").edit(save_as="a.xlsx").loaded().active.values) == rows


def test_an_import_needs_a_file(new):
    assert "Set file to" in new.refusal({"op": "import_csv", "file": ""})
