import json

import pytest

from copydesk import estimate_tokens
from copydesk_plugins.office.word.editing import OPERATIONS
from copydesk_plugins.office.word.tools import TOOLS
from support.office import use, workspace_of
from support.word_files import opened, p, parts_of, png, texts, word_file, zipped

SOUND = parts_of(word_file(p("a")))
LAUGHS = '<!DOCTYPE d [<!ENTITY a "ha"><!ENTITY b "&a;&a;&a;&a;&a;&a;&a;&a;">]>'


def with_body(content):
    return zipped(SOUND | {"word/document.xml": content})


BAD_FILES = {
    "cut": (lambda: zipped(SOUND)[:-40], "damaged"),
    "encrypted": (lambda: b"\xd0\xcf\x11\xe0" + bytes(600), "password"),
    "bomb": (lambda: with_body(bytes(60_000_000)), "far too much"),
    "entities": (lambda: with_body(LAUGHS.encode() + SOUND["word/document.xml"]), "DTD"),
    "wide entities": (
        lambda: with_body((LAUGHS + SOUND["word/document.xml"].decode()).encode("utf-16")),
        "DTD",
    ),
    "broken XML": (lambda: with_body(b"<w:document"), "damaged"),
    "workbook": (lambda: word_file(main_type="application/vnd.ms-excel.sheet.main+xml"), "no Word file"),
}


def test_the_schemas_are_small_and_name_every_operation():
    schemas = json.dumps([vars(tool.spec) for tool in TOOLS])
    assert estimate_tokens(schemas) <= 700
    assert [name for name in OPERATIONS.names if f"{name}(" not in schemas] == ["replace"]


def test_create_read_and_edit(site):
    workspace = workspace_of(site)
    workspace.write("reports/logo.png", png())
    assert use(site, "create_docx", path="reports/q1.v2", markdown="# Q1\n\n![Logo](logo.png)") == (
        "Created reports/q1.v2.docx. It has 2 blocks."
    )
    path = "reports/q1.v2.docx"
    assert use(site, "read_docx", path=path).endswith("[1] # Q1\n[2] [picture: Logo]")
    operations = [{"op": "image", "path": "reports/logo.png", "alt": "Again", "after": 1}]
    assert "new numbers" in use(site, "edit_docx", path=path, operations=operations)
    assert len(opened(workspace.read(path)).inline_shapes) == 2


def test_replacing_a_file_says_so_and_keeps_the_old_one(site):
    workspace = workspace_of(site)
    workspace.write("a.docx", word_file(p("old")))
    workspace.write("a.md", "café".encode("utf-16"))
    assert "kept as a version" in use(site, "create_docx", path="a.docx", source="a.md")
    assert [texts(workspace.read("a.docx", each.id)) for each in workspace.versions("a.docx")] == [
        ["café"],
        ["old"],
    ]


def test_a_failed_batch_and_a_copy_leave_the_file_alone(site):
    workspace = workspace_of(site)
    workspace.write("a.docx", before := word_file(p("a")))
    operations = [{"op": "add", "markdown": "b"}, {"op": "add", "markdown": "![x](gone.png)"}]
    assert "Operation 2 (add): There is no file gone.png" in use(
        site, "edit_docx", path="a.docx", operations=operations
    )
    assert (
        use(site, "edit_docx", path="a.docx", operations=operations[:1], save_as="b.docx")
        == "Created b.docx."
    )
    assert (workspace.read("a.docx"), texts(workspace.read("b.docx"))) == (before, ["a", "b"])


def test_no_operations_ask_for_help(site):
    assert "\nset_cell(block: integer, row: integer" in use(site, "edit_docx", path="", operations=[])


def test_a_long_document_is_paged(site):
    workspace_of(site).write("a.docx", word_file(*(p("word " * 100) for _ in range(30))))
    first, second = (use(site, "read_docx", path="a.docx", page=page) for page in (1, 2))
    assert len(first) < 12_000
    assert "page=2" in first
    assert all(f"[{number}] " in first + second for number in range(1, 31))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"path": "../a.docx"}, "cannot leave"),
        ({"path": "a.pdf"}, "ends in .docx"),
        ({"markdown": "![x](../../x.png)"}, "cannot leave"),
        ({"markdown": "![x](https://example.invalid/x.png)"}, "is not fetched"),
    ],
)
def test_nothing_outside_the_workspace_is_reached(site, arguments, message):
    assert message in use(site, "create_docx", **{"path": "a.docx", "markdown": "a"} | arguments)
    assert not workspace_of(site).files()


@pytest.mark.parametrize("kind", BAD_FILES)
def test_a_bad_file_gets_an_error_and_stays(site, kind):
    make, message = BAD_FILES[kind]
    workspace_of(site).write("a.docx", data := make())
    assert message in use(site, "edit_docx", path="a.docx", operations=[{"op": "add", "markdown": "b"}])
    assert workspace_of(site).read("a.docx") == data


def test_a_huge_file_is_not_opened(site, monkeypatch):
    workspace_of(site).write("a.docx", word_file(p("a")))
    monkeypatch.setattr("copydesk.workspaces.workspace.MAX_FILE_BYTES", 100)
    assert "is larger than" in use(site, "read_docx", path="a.docx")
