import json
import re

import pytest

from copydesk import InvalidInput, estimate_tokens
from copydesk_plugins.office.sheets.tools import TOOLS
from support.office import use, workspace_of

SHEET = "xl/worksheets/sheet1.xml"
LAUGHS = b'<!DOCTYPE x [<!ENTITY a "aaaaaaaaaa">%b]>' % b"".join(
    b'<!ENTITY %c "%b">' % (letter, b"&%c;" % (letter - 1) * 10) for letter in b"bcdefghij"
)


def test_the_schemas_keep_their_budget():
    assert estimate_tokens(json.dumps([vars(tool.spec) for tool in TOOLS])) <= 700


def test_importing_then_reading(site):
    workspace_of(site).write("in.csv", b"Name;Price\nMug;3,50\n")
    operations = [{"op": "import_csv", "file": "in.csv", "sheet": "Prices"}]
    assert use(site, "edit_workbook", path="a.xlsx", operations=operations).startswith("Created a.xlsx.")
    assert "2 | Mug | 3.5" in use(site, "read_workbook", path="a.xlsx", where=["Price > 3"])


def test_formulas_are_calculated_within_the_tools_limits(site, libreoffice):
    use(site, "edit_workbook", path="a.xlsx", operations=[{"op": "formula", "range": "A1", "formula": "6*7"}])
    assert "1 | 42" in use(site, "read_workbook", path="a.xlsx")


def test_a_failed_batch_changes_nothing_and_save_as_spares_the_original(site, prices):
    workspace = workspace_of(site)
    workspace.write("a.xlsx", prices.data)
    said = use(
        site, "edit_workbook", path="a.xlsx", operations=[{"op": "freeze"}, {"op": "set", "cell": "A1"}]
    )
    assert "Operation 2 (set): there is no key 'cell'.\nset(range: text" in said
    use(site, "edit_workbook", path="a.xlsx", operations=[{"op": "freeze"}], save_as="b.xlsx")
    assert workspace.read("a.xlsx") == prices.data != workspace.read("b.xlsx")


def test_a_warning_names_the_version_to_go_back_to(site, built):
    data = built([[1]], lambda book, _: book.add_worksheet().write_formula("A1", "=INDIRECT(Data!A1)")).data
    workspace_of(site).write("a.xlsx", data)
    said = use(site, "edit_workbook", path="a.xlsx", operations=[{"op": "delete_sheet", "sheet": "Data"}])
    assert workspace_of(site).read("a.xlsx", re.search(r"Version (\w+) has", said)[1]) == data


def test_help_covers_what_the_schema_lists(site):
    usage = use(site, "edit_workbook", path="a.xlsx", operations=[{"op": "help"}])
    names = set(re.findall(r"^(\w+)\(", usage, re.MULTILINE))
    assert len(names) > 20
    assert names <= set(re.findall(r"\w+", TOOLS[1].description))
    assert not workspace_of(site).files()


@pytest.mark.parametrize(
    ("spoil", "said"),
    [
        (lambda book: book.data[:900], "damaged"),
        (lambda book: b"\xd0\xcf\x11\xe0" + bytes(600), "password"),
        (lambda book: book.with_parts({"pad": bytes(30_000_000)}).data, "far too much"),
        (lambda book: book.with_parts({SHEET: book.parts[SHEET][:-200]}).data, "damaged"),
        (lambda book: book.replacing(SHEET, b"<worksheet", LAUGHS + b'<worksheet a="&j;"').data, "damaged"),
        (lambda book: book.replacing("xl/sharedStrings.xml", b"<sst", LAUGHS + b"<sst").data, "damaged"),
    ],
    ids=["cut off", "encrypted", "bomb", "broken sheet", "entities in a sheet", "entities in strings"],
)
def test_a_bad_file_is_refused(prices, file_of, spoil, said):
    book = file_of(spoil(prices))
    with pytest.raises(InvalidInput, match=said):
        book.read()
    assert said in book.refusal({"op": "set", "range": "A1", "values": 1})


def test_a_merge_of_the_whole_sheet_takes_no_time(prices):
    merged = b'</sheetData><mergeCells><mergeCell ref="F1:XFD1048576"/></mergeCells>'
    book = prices.replacing(SHEET, b"</sheetData>", merged).edit({"op": "set", "range": "A1", "values": 1})
    assert "Merged: F1:XFD1048576" in book.read()
