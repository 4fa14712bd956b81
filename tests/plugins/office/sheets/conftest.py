import io
import shutil
import zipfile

import openpyxl
import pytest
import xlsxwriter

from copydesk import InvalidInput
from copydesk_plugins.office.sheets.editing.batch import edit
from copydesk_plugins.office.sheets.file import calculating
from copydesk_plugins.office.sheets.reading.reader import read
from support.services import missing

_NOTHING_ASKED = dict.fromkeys(("sheet", "range", "find", "sort", "group_by"), "")
_NOTHING_ASKED |= {"formulas": False, "summary": False, "where": [], "page": 1}


class Book:
    """A file that is read and edited in this process."""

    def __init__(self, data=None, path="book.xlsx", said=(), warnings=()):
        self.data, self.path, self.said, self.warnings = data, path, "\n".join(said), "\n".join(warnings)

    def edit(self, *operations, files=None, save_as=None):
        target = save_as or self.path
        data, said, warnings = edit(self.path, self.data, target, list(operations), files or {})
        return Book(data, target, said, warnings)

    def refusal(self, *operations, **options):
        with pytest.raises(InvalidInput) as refused:
            self.edit(*operations, **options)
        return refused.value.message

    def read(self, **request):
        return read(self.path, self.data, _NOTHING_ASKED | request)

    def rows(self, **request):
        return [line for line in self.read(**{"range": "A:XFD"} | request).splitlines() if line[:1].isdigit()]

    def loaded(self, **options):
        return openpyxl.load_workbook(io.BytesIO(self.data), **options)

    @property
    def parts(self):
        with zipfile.ZipFile(io.BytesIO(self.data)) as archive:
            return {name: archive.read(name) for name in archive.namelist()}

    def with_parts(self, parts):
        with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
            for name, data in (self.parts | parts).items():
                if data is not None:
                    archive.writestr(name, data)
        return Book(file.getvalue(), self.path)

    def replacing(self, part, old, new):
        assert old in self.parts[part], self.parts[part]
        return self.with_parts({part: self.parts[part].replace(old, new)})


@pytest.fixture
def new():
    return Book()


@pytest.fixture
def file_of():
    return Book


@pytest.fixture
def built():
    """Takes rows for a sheet `Data`, and a function that adds more with XlsxWriter."""

    def build(rows=(), more=None, **options):
        with xlsxwriter.Workbook(file := io.BytesIO(), {"default_date_format": "d.m.yy"} | options) as book:
            sheet = book.add_worksheet("Data")
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
            if more:
                more(book, sheet)
        return Book(file.getvalue())

    return build


@pytest.fixture
def prices(built):
    def more(book, sheet):
        money = book.add_format({"num_format": "0.00 €"})
        for row, (price, count) in enumerate([(10.5, 2), (4, 3), (7, 1)], 2):
            sheet.write(f"B{row}", price, money)
            sheet.write(f"C{row}", count)
            sheet.write_formula(f"D{row}", f"=B{row}*C{row}", money, price * count)
        other = book.add_worksheet("Sums")
        other.write_formula("A1", "=SUM(Data!D2:D4)", None, 40)
        other.write_formula("A2", "=SUM(Counts)", None, 6)
        other.write_formula("A3", '=Data!A3&" Data!A3"', None, "Mug Data!A3")
        book.define_name("Counts", "=Data!$C$2:$C$4")
        chart = book.add_chart({"type": "column"})
        chart.add_series({"values": "=Data!$B$2:$B$4", "gradient": {"colors": ["red", "green"]}})
        other.insert_chart("C2", chart)

    return built([["Name", "Price", "Count", "Sum"], ["Teapot"], ["Mug"], ["Jug"]], more)


@pytest.fixture(autouse=True)
def _no_calculating(request, monkeypatch):
    """LibreOffice takes seconds to start."""
    if "libreoffice" not in request.fixturenames:
        monkeypatch.setattr(calculating, "_converted", lambda data: None)


@pytest.fixture
def libreoffice():
    return shutil.which("soffice") or missing("LibreOffice")
