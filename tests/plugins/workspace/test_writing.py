"""Writing, appending, replacing, moving and deleting."""

import codecs
import csv
import io
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from copydesk_plugins.workspace.text.tables import without_formulas
from copydesk_plugins.workspace.text.writing import append
from plugins.workspace.samples import word_file
from support.office import use, workspace_of


def test_a_file_is_written_as_it_was_given(site, workspace):
    assert use(site, "write_file", path="/a/b.md", content="é\r\n=1") == "Wrote a/b.md (6 bytes)."
    assert workspace.read("a/b.md") == "é\r\n=1".encode()
    assert use(site, "write_file", path="a/b.md", content="").startswith("Replaced a/b.md")
    assert workspace.read("a/b.md") == b""


@pytest.mark.parametrize(
    ("path", "advice"),
    [("a.docx", "Word"), ("A.XLSX ", ".csv"), ("a.pdf/", "PDF"), ("a.pptx.", "present"), ("a.png", ".svg")],
)
def test_text_is_refused_under_a_binary_suffix(site, workspace, path, advice):
    answer = use(site, "write_file", path=path, content="Hello")
    assert "not plain text" in answer
    assert advice in answer
    assert workspace.files() == []


@pytest.mark.parametrize(
    ("mark", "encoding"),
    [(b"", "utf-8"), (codecs.BOM_UTF8, "utf-8"), (codecs.BOM_UTF16_BE, "utf-16-be"), (b"", "cp1252")],
    ids=["utf-8", "marked", "utf-16", "windows"],
)
def test_appending_and_replacing_keep_the_encoding_and_line_ends(site, workspace, mark, encoding):
    workspace.write("a.txt", mark + "café\r\nopen".encode(encoding))
    use(site, "write_file", path="a.txt", content="thé\nlate\n", append=True)
    use(site, "edit_file", path="a.txt", old="café\nopen", new="crêpe\nshut")
    assert workspace.read("a.txt") == mark + "crêpe\r\nshut\r\nthé\r\nlate\r\n".encode(encoding)


def test_an_encoding_that_lacks_a_character_gives_way_and_says_so(site, workspace):
    workspace.write("a.txt", "café\n".encode("cp1252"))
    assert "UTF-8 now" in use(site, "write_file", path="a.txt", content="茶", append=True)
    assert workspace.text("a.txt") == "café\n茶"


def test_appends_at_once_lose_no_line(site, workspace):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda n: append(workspace_of(site), "log.txt", str(n)), range(8)))
    assert sorted(workspace.text("log.txt").split()) == list("01234567")


@pytest.mark.parametrize(
    ("path", "table", "saved"),
    [
        ("a.csv", "a,b\n-5,+1.5%\n\n1,x - y", "a,b\n-5,+1.5%\n\n1,x - y"),
        ("a.csv", "-,-1.5E-3\n-$5,-5 €\n-$A$1,-1e5+A1", "-,-1.5E-3\n-$5,-5 €\n'-$A$1,'-1e5+A1"),
        ("a.csv", 'a,b\n=1+1,"@x, ""y"""\n', 'a,b\n\'=1+1,"\'@x, ""y"""\n'),
        ("a.csv", 'a,b\n"one,\n-two", +x', 'a,b\n"one,\n-two",\' +x'),
        ("a.CSV", "Title, long\na;b\n1,5;-A1\n2;-2,5", "Title, long\na;b\n1,5;'-A1\n2;-2,5"),
        ("a.csv", "a,b\nx;=1,2", "a,b\nx;'=1,2"),
        ("a.csv", "sep=|\na|=1", "sep=|\na|'=1"),
        ("a.tsv", "a, -b\t＝1", "a, -b\t'＝1"),
    ],
    ids=["numbers", "prices", "formulas", "quoted", "semicolons", "other-delimiter", "declared", "tabs"],
)
def test_only_cells_that_would_be_formulas_change(path, table, saved):
    assert without_formulas(path, table)[0] == saved


@given(st.text('="\t\r\n a@', max_size=30))
def test_no_cell_is_left_a_formula(table):
    rows = csv.reader(io.StringIO(without_formulas("a.tsv", table)[0], newline=""), delimiter="\t")
    assert not [cell for row in rows for cell in row if cell.lstrip().startswith(("=", "@"))]


def test_a_table_is_guarded_however_it_is_changed_but_keeps_its_owners_formulas(site, workspace):
    assert "1 cell" in use(site, "write_file", path="new.csv", content="é,=1")
    assert workspace.read("new.csv") == "é,'=1".encode("utf-8-sig")

    workspace.write("a.csv", b"a,b\n1,=A2\nx=2,3\n")
    use(site, "write_file", path="a.csv", content="4,=A4\n", append=True)
    use(site, "edit_file", path="a.csv", old="x", new="")
    assert workspace.text("a.csv") == "a,b\n1,=A2\n'=2,3\n4,'=A4\n"


def test_replacing_is_literal_and_never_guesses(site, workspace):
    workspace.write("a.txt", b"a.b a.b axb")
    assert "2 times" in use(site, "edit_file", path="a.txt", old="a.b", new="c")
    assert "does not hold" in use(site, "edit_file", path="a.txt", old="A.B", new="c")
    assert "old is empty" in use(site, "edit_file", path="a.txt", old="", new="c")
    assert "2 places" in use(site, "edit_file", path="a.txt", old="a.b", new=r"\1", all=True)
    assert workspace.text("a.txt") == r"\1 \1 axb"
    assert len(workspace.versions()) == 2


def test_a_replacement_that_would_be_huge_is_refused_before_it_is_made(site, workspace):
    workspace.write("a.txt", b"a" * 100_000)
    assert "larger than" in use(site, "edit_file", path="a.txt", old="a", new="b" * 50_000, all=True)


@pytest.mark.parametrize("path", ["a.docx", "a.bak"])
def test_a_document_is_not_edited_as_text(site, workspace, path):
    workspace.write(path, data := word_file("Hello"))
    assert use(site, "edit_file", path=path, old="Hello", new="Bye").startswith("Error")
    assert use(site, "write_file", path=path, content="Bye", append=True).startswith("Error")
    assert workspace.read(path) == data


def test_a_file_moves_to_a_path_or_into_a_folder(site, workspace):
    workspace.write("a.txt", b"a")
    workspace.write("old/b.txt", b"b")
    assert use(site, "move_file", path="a.txt", to="old") == "Moved it to old/a.txt."
    assert use(site, "move_file", path="old/a.txt", to="new/") == "Moved it to new/a.txt."
    assert "already" in use(site, "move_file", path="new/a.txt", to="old/b.txt")
    assert use(site, "move_file", path="new/a.txt", to="c.md") == "Moved it to c.md."
    assert "itself is now called archive" in use(site, "move_file", path="c.md", to="archive")


def test_a_folders_path_makes_no_file(site, workspace):
    assert "folder's path" in use(site, "write_file", path="reports/", content="")
    assert workspace.files() == []


@pytest.mark.parametrize(("to", "told"), [("a.csv", "formulas"), ("a.docx", "not plain text")])
def test_renaming_does_not_get_around_the_rules_for_writing(site, workspace, to, told):
    workspace.write("a.txt", b"=1+1")
    assert told in use(site, "move_file", path="a.txt", to=to)
    assert [file.path for file in workspace.files()] == ["a.txt"]
