import os
import subprocess
import sys

from copydesk_plugins.office.sheets.file import calculating
from support.libreoffice import convert, shown
from support.services import until


def test_it_shows_a_new_workbook(new, libreoffice):
    rows = [["Product", "Spring", "Autumn"], ["Teapot", 1200.5, 1500], ["=1+1", 800, 950]]
    book = new.edit(
        {"op": "set", "sheet": "Sales", "range": "A1", "values": rows, "header": True},
        {"op": "formula", "range": "B4:C4", "formula": "SUM(B2:B3)"},
        {"op": "style", "range": "B2:C4", "number_format": '#,##0.00 "€"'},
        {"op": "comment", "range": "A2", "text": "Best"},
        {"op": "chart", "type": "column", "range": "A1:C3", "title": "By season", "y_title": "Euros"},
    )
    assert book.rows()[-1] == "4 |  | 2000.5 | 2450"
    (page,) = shown(book.path, book.data)
    for text in ("=1+1 800.00 € 950.00 €", "2,000.50 €", "By season", "Euros", "1,600.00 €"):
        assert text in page


def test_its_results_are_taken_but_it_does_not_rewrite_the_file(prices, libreoffice):
    book = prices.edit(
        {"op": "set", "range": "A3", "values": [["Cup", 5]]},
        {"op": "formula", "range": "F1", "formula": "1/0"},
        {"op": "formula", "range": "F2", "formula": "B2-B2"},
        {"op": "formula", "range": "G2:G4", "formula": "C2:C4*2", "array": True},
    )
    assert book.rows(sheet="Sums") == ["1 | 43", "2 | 6", "3 | Cup Data!A3"]
    assert book.rows(range="F:G") == ["1 | #DIV/0!", "2 | 0 | 4", "3 |  | 6", "4 |  | 2"]
    assert "give errors: Data!F1 (#DIV/0!)" in book.said
    assert book.parts["xl/charts/chart1.xml"] == prices.parts["xl/charts/chart1.xml"]


def test_what_it_does_not_understand_gets_no_value(built, libreoffice):
    book = built([["=IFERROR(OWNMACRO(1),5)", "=A1+1", "=2+2"]]).edit({"op": "freeze"})
    assert book.rows() == ["1 | =IFERROR(OWNMACRO(1),5) (no saved value) | =A1+1 (no saved value) | 4"]


def test_it_is_not_given_a_workbook_that_reaches_outside(built, monkeypatch):
    given = []
    monkeypatch.setattr(calculating, "_converted", given.append)
    built([['=WEBSERVICE("x")']]).edit({"op": "freeze"})
    assert not given
    built([["=1+1"]]).edit({"op": "freeze"})
    assert given


def test_a_file_that_it_saved_can_be_edited(prices, file_of, libreoffice):
    book = file_of(convert(prices.path, prices.data, "xlsx")).edit({"op": "append", "rows": [["Cup", 1, 2]]})
    assert book.rows(sheet="Sums")[:2] == ["1 | 42", "2 | 8"]


def test_neither_it_nor_its_copy_outlives_a_call_that_is_killed(tmp_path):
    (temporary := tmp_path / "temporary").mkdir()
    os.mkfifo(pipe := tmp_path / "pipe")
    (stuck := tmp_path / "soffice").write_text(f'#!/bin/sh\nexec > "{pipe}"\necho\nsleep 100\n')
    stuck.chmod(0o700)
    code = f"from {calculating.__name__} import _converted; _converted(b'')"
    variables = os.environ | {"PATH": f"{tmp_path}:{os.environ['PATH']}", "TMPDIR": str(temporary)}
    with (
        os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb", buffering=0) as held,
        subprocess.Popen([sys.executable, "-c", code], env=variables) as call,
    ):
        until(held.read)
        assert list(temporary.iterdir())
        call.kill()
        until(lambda: held.read() == b"")  # It is None while a process holds the other end.
    until(lambda: not list(temporary.iterdir()))
