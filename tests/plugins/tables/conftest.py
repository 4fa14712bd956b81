import csv
import io
import zipfile

import openpyxl
import pytest


class TableFile:
    """A file beside a site, which a test saves, imports and exports."""

    def __init__(self, site, path):
        self.site, self.path = site, path

    def save(self, content):
        """Text, bytes, a workbook, or rows."""
        if isinstance(content, list) and self.path.suffix == ".xlsx":
            rows, content = content, openpyxl.Workbook()
            for row in rows:
                content.active.append(row)
        elif isinstance(content, list):
            text = io.StringIO()
            csv.writer(text).writerows(content)
            content = text.getvalue()
        if isinstance(content, openpyxl.Workbook):
            content.save(self.path)
        else:
            self.path.write_bytes(content.encode() if isinstance(content, str) else content)
        return self

    def imported(self, root="/", **settings):
        return self.site.core.source_files.import_from(self.site.admin, self.path, root, settings)

    def exported(self, *selectors, **settings):
        return self.site.core.source_files.export_to(self.site.admin, self.path, selectors, "/", settings)

    def pages(self, **settings):
        report = self.imported(**settings)
        assert (report.error, report.skipped) == (None, {})
        return self.site.pages()

    def text(self):
        return self.path.read_bytes().decode("utf-8-sig")

    def rows(self):
        """As another program reads them."""
        if self.path.suffix == ".xlsx":
            return [list(row) for row in openpyxl.load_workbook(self.path).active.values]
        return list(csv.reader(io.StringIO(self.text(), newline="")))

    def parts(self):
        with zipfile.ZipFile(self.path) as archive:
            return {name: archive.read(name) for name in archive.namelist()}

    def repack(self, parts):
        parts = self.parts() | parts
        with zipfile.ZipFile(self.path, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, data in parts.items():
                archive.writestr(name, data)
        return self

    def patch(self, old, new, part="xl/worksheets/sheet1.xml"):
        data = self.parts()[part]
        assert old.encode() in data
        return self.repack({part: data.replace(old.encode(), new.encode())})


@pytest.fixture
def file(site, tmp_path):
    return lambda name: TableFile(site, tmp_path / name)


@pytest.fixture
def csv_file(file):
    return file("products.csv")


@pytest.fixture
def xlsx_file(file):
    return file("products.xlsx")


@pytest.fixture(params=["csv", "xlsx"])
def any_file(request, file):
    return file(f"products.{request.param}")


@pytest.fixture
def change(site):
    """Applies a change set."""
    return lambda *steps: site.sets.apply(site.admin, site.stage(*steps))
