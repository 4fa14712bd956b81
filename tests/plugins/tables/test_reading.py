from datetime import date, datetime

import openpyxl
import pytest

from copydesk_plugins.tables.headers import field_names
from copydesk_plugins.tables.keys import path_for

CLEAN = (
    "SKU,Name,Price,Active,Released,EAN\n"
    'A-1,"Café mug, big",1234.5,true,2026-01-25,0012345678905\n'
    "A-2,Pot,-3,false,2026-03-04,4006381333931\n"
)
PAGES = {
    "/A-1": {"sku": "A-1", "title": "Café mug, big", "price": 1234.5, "active": True}
    | {"released": "2026-01-25", "ean": "0012345678905"},
    "/A-2": {"sku": "A-2", "title": "Pot", "price": -3, "active": False}
    | {"released": "2026-03-04", "ean": "4006381333931"},
}
GERMAN = (
    "SKU;Name;Price;Active;Released;EAN\n"
    "A-1;Café mug, big;1.234,50 €;WAHR;25.01.2026;0012345678905\n"
    "A-2;Pot;-3,00 €;FALSCH;04.03.2026;4006381333931\n"
)
SAVED = {
    "clean": CLEAN,
    "byte order mark": CLEAN.encode("utf-8-sig"),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.strip(),
    "UTF-16 with tabs": GERMAN.replace(";", "\t").encode("utf-16"),
    "Windows-1252": GERMAN.encode("cp1252"),
    "declared delimiter": "sep=|\n" + GERMAN.replace(";", "|"),
    "title": "Catalogue, spring, 2026\n\n" + GERMAN,
    "notes": "Exported by,Ann\nOn,2026-04-01\n" + CLEAN,
    "group names": "Product,,Offer,,Other,\n" + CLEAN,
    "empty rows": "\n" + CLEAN.replace("\nA-2", "\n,,,,,\n  \nA-2") + ",,,\n",
    "empty columns": "".join(f",{line},,\n" for line in CLEAN.splitlines()),
    "ragged": CLEAN.replace("EAN", "EAN,Remark").replace("931", "931,,,"),
    "padded": CLEAN.replace(",", " , ").replace("mug ,  big", "mug, big"),
    "totals and a remark": CLEAN + "Total,,1231.5,,,\n\nPrices include all taxes\n",
    "code fence": f"```csv\n{CLEAN}```\n",
    "American": CLEAN.replace("1234.5", '"$1,234.50"')
    .replace("-3,", "($3.00),")
    .replace("2026-01-25", "1/25/26")
    .replace("2026-03-04", "3/4/26"),
    "month names": CLEAN.replace("2026-01-25", "25-Jan-2026").replace("2026-03-04", '"March 4, 2026"'),
    "separate accents": CLEAN.replace("é", "e\u0301"),
}


@pytest.mark.parametrize("way", SAVED)
def test_a_file_reads_the_same_however_it_was_saved(csv_file, way):
    assert csv_file.save(SAVED[way]).pages() == PAGES


def test_a_workbook_reads_as_its_csv_file_does(xlsx_file):
    book = openpyxl.Workbook()
    book.active.append(["Read me first"])
    sheet = book.create_sheet("Products")
    sheet.append(["Spring catalogue"])
    sheet.merge_cells("A1:F1")
    sheet.append(["SKU", "Name", "Price", "Active", "Released", "EAN"])
    sheet.append(["A-1", " Café mug, big", "=2469/2", True, date(2026, 1, 25), 12345678905])
    sheet.append(["A-2", "Pot", "-3", False, datetime.fromisoformat("2026-03-04"), 4006381333931])
    sheet["F3"].number_format = "0" * 13
    xlsx_file.save(book)
    assert "C3" in xlsx_file.imported().warnings[0]
    xlsx_file.patch("<v></v>", "<v>1234.5000000000002</v>", "xl/worksheets/sheet2.xml")
    assert xlsx_file.pages() == PAGES


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1,234", "2.5"], [1234, 2.5]),
        (["1,234", "2,5"], [1.234, 2.5]),
        (["1.250", "2"], [1.25, 2]),
        (["1 234,5", "1’000"], [1234.5, 1000]),
        (["15%", "1.5e2", "−2", "3-", "１２"], [0.15, 150, -2, -3, 12]),
        (["1", "2", "n/a", "NaN", "3"], [1, 2, "n/a", "NaN", 3]),
        (["01234", "12345"], ["01234", "12345"]),
        (["123456789012345678", "1"], ["123456789012345678", "1"]),
        (["S", "M", "42"], ["S", "M", "42"]),
        (["1,2", "1,2,3"], ["1,2", "1,2,3"]),
        (["$5", "€6"], ["$5", "€6"]),
        (["13/04/2026 2:30 PM", "03/04/2026"], ["2026-04-13T14:30:00", "2026-04-03"]),
        (["two\r\nlines", '12" plate'], ["two\nlines", '12" plate']),
        (['["a", 1]', "[new]"], [["a", 1], "[new]"]),
        (["'Tis so", "'=1", "'007"], ["'Tis so", "=1", "007"]),
    ],
)
def test_a_column_takes_the_type_of_its_cells(csv_file, cells, values):
    pages = csv_file.save([["id", "x"], *enumerate(cells)]).pages()
    assert [fields["x"] for fields in pages.values()] == values


@pytest.mark.parametrize(
    ("cell", "setting", "choice", "value"),
    [
        ("1,234", "decimal", "point", 1234),
        ("1,234", "decimal", "comma", 1.234),
        ("1.234", "decimal", "comma", 1234),
        ("03/04/2026", "dates", "day-first", "2026-04-03"),
        ("03/04/2026", "dates", "month-first", "2026-03-04"),
    ],
)
def test_an_ambiguous_cell_needs_a_setting(site, csv_file, cell, setting, choice, value):
    error = csv_file.save(f"id;x\n1;\n2;{cell}\n").imported().error
    assert f"Row 3 has '{cell}'" in error
    assert f"{setting}={choice} for {value}" in error
    assert site.pages() == {}
    assert csv_file.pages(**{setting: choice})["/2"]["x"] == value
    assert csv_file.pages(text=["X"])["/2"]["x"] == cell


def test_suspect_cells_are_named(csv_file):
    rows = "id,price,released,ean,stock\na,1,46085,1,46085\nb,n/a,46086,4.00638E+12,2\nc,2,46087,3,3\n"
    price, released, ean = csv_file.save(rows).imported().warnings
    assert price == "Row 3 has 'n/a' as its price, which is no number, so it stays text."
    assert released.startswith("Row 2 has '46085' as its released, which may be a date")
    assert ean.startswith("Row 3 has '4.00638E+12' as its ean, which may be a code")


def test_headers_become_field_names():
    headers = [
        " Unit Price (€) ",
        "NAME",
        "Body (HTML)",
        "",
        "Size",
        "size",
        "heroImage",
        "Title@PT_br",
        "価格",
    ]
    assert field_names([*headers, "`As Is`"]) == [
        *("unit_price", "title", "body", "column_d", "size", "size_2", "heroImage", "title@pt-BR", "価格"),
        "As Is",
    ]
    assert field_names(["Name", "Title"]) == ["name", "title"]


def test_selectors_and_search_work_on_rows(site, any_file):
    any_file.save([["SKU", "Name", "Description"], [1, "Mug", "Holds tea"], [2, "1984", ""]])
    assert any_file.imported("/shop", type="product").created == ["/shop/1", "/shop/2"]
    select = site.core.content.select
    assert select(site.admin, ["type:product", "missing:description"]) == [site.page("/shop/2").id]
    assert select(site.admin, ["search:mugs"]) == [site.page("/shop/1").id]
    assert site.page("/shop/2").title == "1984"


def test_a_named_type_is_created_from_the_columns(site, csv_file):
    csv_file.save(CLEAN).pages(type="product")
    with pytest.raises(Exception, match="takes a number"):
        site.edit("/A-1", price="cheap")
    assert site.edit("/A-1", price="2", colour="red").fields["price"] == 2


def test_a_later_import_keeps_the_type(site, csv_file):
    csv_file.save(CLEAN).pages(type="product")
    site.edit("/A-1", price=2)
    csv_file.exported()
    assert csv_file.imported().unchanged == 2
    assert site.page("/A-1").type == "product"


def test_a_later_edition_changes_only_what_differs(site, csv_file):
    csv_file.save(CLEAN).imported()
    assert csv_file.save(GERMAN).imported().unchanged == 2
    site.edit("/A-1", title="Mug")
    report = csv_file.save(CLEAN.replace("1234.5", "").replace("A-2,Pot", "A-3,Pan")).imported()
    assert (report.created, report.updated, report.deleted) == (["/A-3"], ["/A-1"], ["/A-2"])
    assert site.page("/A-1").title == "Mug"
    assert "price" not in site.page("/A-1").fields


def test_the_key_stays_when_columns_come_or_are_renamed(site, csv_file):
    report = csv_file.save("Part,Colour\nbolt,red\nnut,red\n").imported()
    assert "known by their part" in report.warnings[0]
    report = csv_file.save("id,Part,Colour\n1,bolt,red\n2,nut,red\n").imported()
    assert (report.updated, report.created) == (["/bolt", "/nut"], [])
    assert (
        "known by their part, and that column is gone" in csv_file.save("id,Colour\n1,red\n").imported().error
    )
    report = csv_file.save("Code,Colour\nbolt,red\nnut,red\n").imported()
    assert (report.updated, report.created) == (["/bolt", "/nut"], [])
    site.edit("/nut", colour="blue")
    assert csv_file.exported().updated == ["/nut"]


def test_a_key_that_is_unclear_is_asked_for(csv_file):
    assert "could be the key: b, c" in csv_file.save("a,b,c\nx,p,r\nx,q,s\n").imported().error
    assert "'d', which is no column. There are: a, b, c" in csv_file.imported(key="d").error
    assert list(csv_file.pages(key="C")) == ["/r", "/s"]


def test_a_path_column_places_pages_unless_it_holds_something_else(file):
    assert list(file("a.csv").save("Path,Title\nshop/mug/,Mug\n").pages()) == ["/shop/mug"]
    assert file("b.csv").save("sku,path\n1,Home > Cups\n").pages()["/1"]["path"] == "Home > Cups"


def test_duplicate_and_blank_keys_are_named_and_delete_nothing(site, any_file):
    any_file.save([["sku", "x"], ["a", 1], ["b", 2], ["c", 3]]).imported()
    before = site.pages()
    report = any_file.save([["sku", "x", "y"], ["a", 7], ["", 2, 2], ["c", 3], ["a", 8]]).imported()
    assert report.skipped["sku=a"].startswith("Rows 2, 5 have the same sku.")
    assert report.skipped["row 3"].startswith("Its sku is blank.")
    assert site.pages() == before


def test_distinct_keys_have_distinct_paths(csv_file):
    keys = [
        "a b",
        "a-b",
        "a/b",
        "a\\b",
        "A-B",
        "..",
        ".a",
        "?",
        "!",
        "茶碗",
        "चाय",
        "x" * 300,
        "x" * 301,
        "a\nb",
    ]
    pages = csv_file.save([["sku", "x"], *([key, 1] for key in keys)]).pages()
    assert {path: fields["sku"] for path, fields in pages.items()} == {path_for(key): key for key in keys}
    assert len(pages) == len(keys)
    assert {"/a-b", "/茶碗", "/चाय"} <= set(pages)


@pytest.mark.parametrize(
    ("damaged", "cause"),
    [
        ('sku,name,x\na,"Mug,1\nb,Pot,2\nc,Pan,3\n', "Line 2 opens a quote"),
        ('sku,name,x\na,"Mug,1\nb,"Pot",2\nc,Pan,3\n', "Line 2 opens a quote"),
        ('sku,name,x\na,"Mug,1\nb,Pot 12",2\nc,Pan,3\n', "Row 2 of products.csv opens a quote"),
        ("sku,name,x\na,Mug,1\nb,P", "middle of row 3"),
        ("sku,name,x\na,Mug,1\nb,Pot,", "cut off"),
        ("", "It is empty"),
        ("a,Mug,1\nb,Pot,2\n", "No row seems to name the columns"),
        ("sku" + ",x" * 100_000, "2,000 columns"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1", "old Excel file"),
    ],
    ids=range(9),
)
def test_a_damaged_file_changes_nothing(site, csv_file, damaged, cause):
    before = csv_file.save("sku,name,x\na,Mug,1\nb,Pot,2\nc,Pan,3\n").pages()
    assert cause in csv_file.save(damaged).imported().error
    assert site.pages() == before


def test_a_row_with_an_unquoted_delimiter_is_skipped(csv_file):
    report = csv_file.save('sku,name,x\na,Mug, big,1\nb,"Big" pot,2\n').imported()
    assert "Row 2 cannot be read. It has more cells than the header" in report.skipped["sku=a"]
    assert csv_file.site.page("/b").title == '"Big" pot'


def test_the_header_can_be_named(csv_file):
    assert csv_file.save("Model,38,40\nboot,1,2\n").pages(headerRow=1) == {
        "/boot": {"model": "boot", "38": 1, "40": 2}
    }


@pytest.mark.parametrize("name", ["old.xls", "open.ods"])
def test_other_spreadsheets_are_refused(file, name):
    assert "Save it as .xlsx or .csv" in file(name).save(b"x").imported().error


def test_shift_jis_is_refused_instead_of_garbled(site, csv_file):
    report = csv_file.save("sku,name\nJ1,茶碗\nJ2,お箸\n".encode("shift_jis")).imported()
    assert ("UTF-8" in report.error, site.pages()) == (True, {})
