"""Reading and listing files, as an agent does."""

import json
import os
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from copydesk import estimate_tokens
from copydesk_plugins.workspace.text.paging import pieces
from copydesk_plugins.workspace.tools import TOOLS
from plugins.workspace.samples import word_file, workbook
from support.files import book
from support.office import use
from support.site import write_tree


def all_pages(site, tool, **arguments):
    pages = [use(site, tool, **arguments)]
    while following := re.search(r"page=(\d+) for more\.]$", pages[-1]):
        pages.append(use(site, tool, page=int(following[1]), **arguments))
    assert max(map(len, pages)) <= 12_000
    return pages


@pytest.mark.parametrize(
    ("scope", "alias", "most"), [("files", "FileTool", 520), ("versions", "GitTool", 200)]
)
def test_a_scope_is_core_and_its_schemas_are_small(scope, alias, most):
    tools = [tool for tool in TOOLS if tool.scope == scope]
    assert {(tool.availability, tool.scope_aliases) for tool in tools} == {("core", (alias,))}
    assert estimate_tokens(json.dumps([vars(tool.spec) for tool in tools])) <= most


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32", "cp1252"])
def test_a_short_text_is_exactly_itself_however_it_was_saved(site, workspace, encoding):
    text = " Café – <b>open</b>\r\n\r\n=1+1\n"
    workspace.write("a.html", text.encode(encoding))
    assert use(site, "read_file", path="a.html") == text


def test_documents_are_markdown(site, workspace):
    workspace.write("a.docx", word_file("# Hours", "Open late."))
    workspace.write("a.pdf", book("Closed on Mondays"))
    assert use(site, "read_file", path="a.docx") == "# Hours\n\nOpen late."
    assert "Closed on Mondays" in use(site, "read_file", path="a.pdf")


def test_a_long_workbook_is_converted_once_and_each_page_has_its_header(site, workspace, conversions):
    workspace.write("a.xlsx", workbook([["Item", "Price"], *([f"item {n}", n] for n in range(1500))]))
    pages = all_pages(site, "read_file", path="a.xlsx")
    assert len(pages) == 3
    assert all("| Item | Price |\n| --- | --- |\n| item " in page for page in pages)
    assert re.findall(r"\| item (\d+) \| \1 \|", "".join(pages)) == list(map(str, range(1500)))
    assert conversions == ["a.xlsx"]
    assert "Pages go from 1 to 3" in use(site, "read_file", path="a.xlsx", page=4)

    workspace.write("a.xlsx", workbook([["Fresh"]]))
    assert "Fresh" in use(site, "read_file", path="a.xlsx")


def test_a_csv_repeats_the_header_below_its_title_and_keeps_rows_whole():
    text = "Prices;;\r\n\r\nItem;Note;Price\r\n" + "".join(f'{n};"a\r\n\r\nb";1,5\r\n' for n in range(300))
    later = [piece.of(text) for piece in pieces(text, "a.csv", 200)[1:]]
    assert len(later) > 20
    assert all(re.fullmatch(r'Item;Note;Price\r\n(\d+;"a\r\n\r\nb";1,5\r\n)+', page) for page in later)


@pytest.mark.parametrize(
    "header", ["Item,,Stock\nName,Price,Left\n", ",Price,Left\n"], ids=["two-rows", "corner"]
)
def test_a_header_with_empty_cells_is_repeated_whole_and_without_data(header):
    assert pieces(header + "Tea,1,2\n" * 50, "a.csv", 100)[1].header == header


def test_pages_end_with_paragraphs_and_a_header_ends_with_its_table():
    text = "| A |\n| - |\n" + "| row |\n" * 30 + "\n" + "One line.\nAnd one more.\n\n" * 30
    prose = [piece.of(text) for piece in pieces(text, "a.md", 100) if piece.start > text.index("One")]
    assert len(prose) > 5
    assert all(page.startswith("One line.") and page.endswith("more.\n\n") for page in prose)


def test_a_heading_stays_with_what_follows_it():
    text = "word " * 14 + "\n\n## Next\n\n" + "more " * 10
    assert pieces(text, "a.md", 100)[1].of(text).startswith("## Next")


@given(
    st.lists(st.sampled_from(["| a |\n", "| - |\n", "\n", "\r\n", '"', "a,b", " ", "語" * 30]), max_size=60),
    st.sampled_from(["a.md", "a.csv"]),
)
def test_pieces_lose_nothing_and_fit(parts, path):
    text = "".join(parts)
    found = pieces(text, path, 40)
    assert "".join(text[piece.start : piece.end] for piece in found) == text
    assert all(len(piece.of(text)) <= 40 for piece in found)


@pytest.mark.parametrize(
    ("path", "told"),
    [
        ("broken.docx", "broken.docx cannot be read"),
        ("noise.bin", "no text that can be read"),
        ("empty.txt", "The file is empty"),
        ("missing.txt", "There is no file missing.txt"),
        ("../lock", "cannot leave the workspace"),
        ("link.txt", "leads through a link"),
    ],
)
def test_what_cannot_be_read_says_why(site, disk, tmp_path, path, told):
    write_tree(disk, {"broken.docx": b"PK\x03\x04 cut", "noise.bin": bytes(range(256)), "empty.txt": ""})
    (disk / "link.txt").symlink_to(write_tree(tmp_path, {"outside.txt": "zebra"}) / "outside.txt")
    answer = use(site, "read_file", path=path)
    assert told in answer
    assert str(tmp_path) not in answer


def test_the_tree_has_sizes_and_dates(site, disk):
    assert use(site, "list_files") == "The workspace is empty."
    write_tree(disk, {"notes/2030/a.txt": "x" * 2400, "b.txt": "x"})
    os.utime(disk / "notes/2030/a.txt", (0, 86_400))
    listed = use(site, "list_files", folder="/notes/")
    assert listed == "1 file, 2 kB:\nnotes/2030/a.txt (2 kB, 1970-01-02 00:00 UTC)"
    assert "There is no folder nodes" in use(site, "list_files", folder="nodes")


def test_a_large_tree_shows_one_level_in_pages(site, disk):
    write_tree(disk, {f"many/file-{n}.txt": "x" for n in range(400)} | {"z.txt": ""})
    top = use(site, "list_files").splitlines()
    assert [line.split(" (")[0] for line in top[1:]] == ["many/", "z.txt"]
    pages = all_pages(site, "list_files", folder="many")
    assert (len(pages), len(set(re.findall(r"file-\d+", "".join(pages))))) == (2, 400)
