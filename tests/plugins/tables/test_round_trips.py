import csv
import io

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from copydesk import Cancellation, Entry, SourceSetup
from copydesk.values import same
from copydesk_plugins.tables.settings import Settings
from copydesk_plugins.tables.source import TableSource

FORMULAS = ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", "\r=1", " =1", "'=1", "''-x", "-"]
AWKWARD = {
    "/a": {
        "title": "1984",
        "body": "# Hi\n\nText.\n",
        "tags": ["x", "y"],
        "n": 1.234,
        "on": True,
        "zip": "007",
    },
    "/b": {"title": " pad ", "body": "", "tags": [], "n": "12", "on": None, "map": {"a": [1, None]}},
    "/c": {"body": "x\n\x1b[0m_x0041_", "tags": ["a, b"], "n": 10**20, "day": "2026-03-04", "map": {}},
    "/d e/é ": {
        "body": "=😀" * 30_000,
        "path": "p",
        "copydesk": -5,
        "Odd Name": "true",
        "name": "N",
        "=x": 0,
    },
}


@pytest.fixture
def exported(site, any_file):
    for path, fields in AWKWARD.items():
        site.add_page(path, **fields)
    report = any_file.exported()
    assert (len(report.created), report.warnings, report.skipped, report.error) == (4, [], {}, None)
    return any_file


@pytest.mark.parametrize("name", ["products", "copy"])
def test_an_untouched_round_trip_changes_nothing(site, exported, file, name):
    rows = exported.rows() if exported.path.suffix == ".xlsx" else exported.path.read_bytes()
    report = (
        file(name + exported.path.suffix).save(_as_text(rows) if isinstance(rows, list) else rows).imported()
    )
    assert (report.unchanged, report.skipped, report.error) == (4, {}, None)
    assert same(site.pages(), AWKWARD)


def _as_text(rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for cell in (cell for row in book.active for cell in row if cell.data_type == "f"):
        cell.data_type = "s"
    return book


@pytest.mark.parametrize("name", ["products", "copy"])
def test_only_what_was_edited_changes(site, any_file, file, name):
    site.add_page("/a", title="A", body="One.\n", tags=["x"], n=1, description="Old", map={"k": 1})
    site.add_page("/b", title="B", body="Two.\n")
    any_file.exported()
    site.edit("/b", title="Bee")
    header, *rows = any_file.rows()
    a, b = (dict(zip(header, row, strict=True)) for row in rows)
    a |= {"tags": "x, y", "n": 2.5, "description": "", "map": '{"k": 2}'}
    b |= {"tags": "z", "n": 3, "description": "42"}
    new = dict.fromkeys(header, "") | {"path": "/c", "title": "C"}
    assert file(name + any_file.path.suffix).save(
        [header, *(list(r.values()) for r in (a, b, new))]
    ).pages() == {
        "/a": {
            "title": "A",
            "body": "One.\n",
            "tags": ["x", "y"],
            "n": 2.5,
            "description": "",
            "map": {"k": 2},
        },
        "/b": {"title": "Bee", "body": "Two.\n", "tags": ["z"], "n": 3, "description": "42"},
        "/c": {"title": "C"},
    }


def test_a_csv_export_survives_being_saved_by_a_german_spreadsheet(site, csv_file):
    fields = {"body": "", "n": 1.5, "on": True, "day": "2026-03-04", "zip": "007", "ean": "4006381333931"}
    site.add_page("/a", **fields)
    csv_file.exported()
    header, row = csv_file.rows()
    assert row[:-1] == ["/a", "1.5", "TRUE", "2026-03-04", "007", "4006381333931", ""]
    text = io.StringIO()
    row[1:-2] = ["1,5", "WAHR", "04.03.2026", "7", "4,00638E+12"]
    csv.writer(text, delimiter=";").writerows([header, row])
    assert csv_file.save(text.getvalue()).pages() == {"/a": fields}


def test_no_cell_is_too_long_for_a_spreadsheet(exported):
    cells = [cell for row in exported.rows() for cell in row if isinstance(cell, str)]
    assert 20_000 < max(len(cell.encode("utf-16-le")) // 2 for cell in cells) <= 32_767


@pytest.mark.parametrize("is_new", [True, False])
def test_text_never_becomes_a_formula(site, any_file, is_new):
    if not is_new:
        any_file.save([["id", "n"], ["a", 1]]).imported()
    texts = [text for text in FORMULAS if is_new or text == text.strip()]
    fields = (
        {f"f{number}": text for number, text in enumerate(texts)} | dict.fromkeys(FORMULAS, "x") | {"n": -5}
    )
    page = site.add_page("/a", **fields) if is_new else site.edit("/a", **fields)
    assert any_file.exported().warnings == []
    if any_file.path.suffix == ".csv":
        cells = [cell for row in any_file.rows() for cell in row]
        assert [cell for cell in cells if cell.lstrip(" ").startswith(tuple("=+-@\t\r"))] == ["-5"]
    else:
        cells = [cell for row in openpyxl.load_workbook(any_file.path).active for cell in row]
        risky = [cell for cell in cells if str(cell.value).lstrip(" ").startswith(tuple("=+-@\t\r"))]
        assert {(cell.data_type, cell.quotePrefix) for cell in risky} == {("s", True), ("n", False)}
    assert any_file.pages() == {"/a": page.fields}


def test_columns_chooses_fields_and_their_order(site, any_file, file):
    site.add_page("/a", title="A", description="D", body="Long.")
    any_file.exported(columns=["description", "title"])
    rows = any_file.rows()
    assert rows[0] == ["path", "description", "title", "copydesk"]
    rows[1][1] = "Edited"
    assert any_file.save(rows).pages() == {"/a": {"title": "A", "description": "Edited", "body": "Long."}}


def test_writing_some_columns_leaves_the_others_as_they_were(site, csv_file):
    site.add_page("/a", title="A", body="Long.\n", n="12")
    csv_file.exported()
    header, row = csv_file.rows()
    site.edit("/a", title="B")
    csv_file.exported(columns=["title"])
    assert csv_file.rows()[0] == header
    assert csv_file.rows()[1][:-1] == ["/a", "B", *row[2:-1]]
    assert csv_file.pages() == {"/a": {"title": "B", "body": "Long.\n", "n": "12"}}


def test_pages_keep_their_types(site, any_file):
    site.core.content.create(site.admin, "/a", {}, type="data")
    any_file.exported()
    assert any_file.imported().unchanged == 1
    assert site.page("/a").type == "data"


def test_damage_to_an_export_is_named(site, csv_file):
    site.add_page("/a", body="Text.", map={"k": 1})
    csv_file.exported()
    header, row = csv_file.rows()
    assert "exported as JSON" in csv_file.save([header, [row[0], "{k", *row[2:]]]).imported().skipped["/a"]
    assert "copydesk column is damaged" in csv_file.save([header, [*row[:3], "x"]]).imported().skipped["/a"]
    assert "lost the column body" in csv_file.save([r[:2] + r[3:] for r in (header, row)]).imported().error
    assert site.page("/a").version == 1


TEXT = st.text(
    st.characters(exclude_categories=["Cs"], exclude_characters="\0"), max_size=6
) | st.sampled_from(
    [
        *FORMULAS,
        "1,234",
        "03/04/2026",
        "2026-03-04",
        "TRUE",
        "007",
        "'1",
        "[1]",
        "path",
        "a (continued 1)",
        "`a`",
    ]
)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | TEXT,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXT, inner, max_size=2),
    max_leaves=4,
)
FIELDS = st.dictionaries(
    st.sampled_from(["a", "title", "name", "id"]) | TEXT.filter(bool), VALUES, max_size=4
)


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".xlsx"])
@settings(max_examples=60)
@given(first=FIELDS, second=FIELDS, edited=FIELDS)
def test_any_fields_read_back(tmp_path_factory, suffix, first, second, edited):
    home = tmp_path_factory.mktemp("table")
    given = {"root": "/", "home": home, "formats": (), "converters": (), "cancellation": Cancellation()}
    source = TableSource(SourceSetup(settings=Settings(file=f"t{suffix}"), warn=pytest.fail, **given))
    source.write(Entry(key="", path="/a", fields=first), None)
    source.write(Entry(key="", path="/b", fields=second), None)
    source.finish(None)
    assert same([entry.fields for entry in source.pull({})], [first, second])
    source.write(Entry(key="/a", path="/a", fields=edited), source.read("/a"))
    source.finish(None)
    assert same([entry.fields for entry in source.pull({})], [edited, second])


def test_a_later_edition_under_another_name_clears_a_cell_and_keeps_the_type(site, file):
    file("a.csv").save("sku,title,price,colour\na,Mug,1,red\nb,Jug,2,blue\n").pages(type="product")
    later = file("b.csv").save("sku,title,price\na,Cup,\nb,Jug,2\n").pages()
    assert (later["/a"], site.page("/a").type) == ({"sku": "a", "title": "Cup", "colour": "red"}, "product")


def test_a_row_without_a_body_is_described_from_its_fields(site, csv_file):
    csv_file.save("sku,title,colour\na,Mug,red\nb,Jug,\n").pages()
    site.model.respond(lambda request: "A fine thing.")
    assert site.run("describer")["items"]["done"] == 2
    assert any("colour: red" in request.messages[0].text for request in site.model.requests)


def test_another_table_with_the_same_keys_is_kept_out_but_new_prices_are_not(site, file):
    before = file("products.csv").save("id,name,price\n1,Saw,3\n2,Nail,1\n").pages()
    report = file("staff.csv").save("id,name,email\n1,Ann,a@x\n2,Bob,b@x\n").imported()
    assert (len(report.skipped), site.pages()) == (2, before)
    assert file("prices.csv").save("id,price\n1,40\n2,50\n").pages()["/2"] == {
        "id": "2",
        "title": "Nail",
        "price": 50,
    }
