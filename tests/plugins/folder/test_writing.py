import os
import shutil
import unicodedata

import pytest

from copydesk_plugins.folder import disk
from copydesk_plugins.folder.source import FolderSource
from copydesk_plugins.folder.writing import Writer
from support.site import read_tree, write_tree

PAGE = "---\r\ntags:\r\n- 'café'  # shown\r\n- b\r\n---\r\nOne.\r\n\r\nTwo.\r\n"
ODD_NAMES = {
    unicodedata.normalize("NFD", "é/ü.markdown"): "/é/ü",
    os.fsdecode(b"\xe9t\xe9/na\xefve.MD"): "/été/naïve",
    "-x/日本 *.mdx": "/-x/日本 *",
}


def test_an_edit_keeps_the_rest_and_its_undo_restores_every_byte(folder):
    folder.connect({"a.md": PAGE.encode("utf-16")})
    file = folder.path / "a.md"
    file.chmod(0o640)
    removal = folder.apply(lambda content: content.set_field("/a", "tags", ["b"]))
    edit = folder.replace("/a", "One", "Uno")
    folder.pushed()
    assert file.read_bytes() == "---\r\ntags:\r\n- b\r\n---\r\nUno.\r\n\r\nTwo.\r\n".encode("utf-16")
    folder.undo(edit)
    folder.undo(removal)
    assert (file.read_bytes(), file.stat().st_mode & 0o777) == (PAGE.encode("utf-16"), 0o640)
    assert (folder.names(), folder.pull().updated) == (["a.md"], [])


def test_a_colleagues_edit_stays_through_a_push_and_its_undo(folder):
    folder.connect({"a.md": PAGE})
    set_id = folder.replace("/a", "One", "Uno")
    folder.put({"a.md": PAGE.replace("Two", "Dos")})
    folder.pushed()
    assert folder.text("a.md") == PAGE.replace("One", "Uno").replace("Two", "Dos")
    folder.undo(set_id)
    assert folder.text("a.md") == PAGE.replace("Two", "Dos")


@pytest.mark.parametrize("change", [lambda c: c.set_field("/a", "body", "B"), lambda c: c.delete("/a")])
def test_a_file_saved_after_it_was_read_is_not_overwritten(folder, monkeypatch, change):
    folder.connect({"a.md": "A"})
    folder.apply(change)
    read = FolderSource.read
    monkeypatch.setattr(FolderSource, "read", lambda *given: (read(*given), folder.put({"a.md": "Kim"}))[0])
    assert "saved a.md during the push" in folder.push().conflicts[0].reason
    assert folder.files() == {"a.md": "Kim"}


def test_nor_is_one_saved_while_the_new_text_goes_to_the_disk(folder, monkeypatch):
    folder.connect({"a.md": "A"})
    folder.replace("/a", "A", "B")
    monkeypatch.setattr(disk.os, "fsync", lambda handle: folder.put({"a.md": "Kim"}))
    assert (len(folder.push().conflicts), folder.files()) == (1, {"a.md": "Kim"})


@pytest.mark.parametrize(("name", "path"), ODD_NAMES.items(), ids=range(len(ODD_NAMES)))
def test_moves_and_deletions_are_undone_under_the_old_name(folder, name, path):
    folder.connect({name: PAGE})
    (folder.path / name).chmod(0o750)
    set_id = folder.apply(lambda content: content.move(path, "/new/place"))
    folder.pushed()
    assert (folder.files(), folder.names()) == ({f"new/place.{name.split('.')[-1]}": PAGE}, ["new"])
    folder.undo(set_id)
    set_id = folder.apply(lambda content: content.delete(path))
    folder.pushed()
    assert folder.names() == []
    folder.undo(set_id)
    assert (folder.files(), (folder.path / name).stat().st_mode & 0o777) == ({name: PAGE}, 0o750)


@pytest.mark.parametrize(("name", "path"), ODD_NAMES.items(), ids=range(len(ODD_NAMES)))
def test_a_new_page_joins_its_folder_and_gets_no_draft_key(folder, name, path):
    folder.connect({name: "A"})
    set_id = folder.apply(lambda c: c.create(f"{path.rpartition('/')[0]}/b", {"title": "B", "body": "Bee\n"}))
    folder.pushed()
    assert folder.files() == {name: "A", f"{name.split('/')[0]}/b.md": "---\ntitle: B\n---\nBee\n"}
    folder.undo(set_id)
    assert folder.files() == {name: "A"}


@pytest.mark.parametrize("obstacle", ["b/c.md", "b/c.markdown", "b", "b/c.md/d.txt"])
@pytest.mark.parametrize(
    "change", [lambda c: c.create("/b/c", {"body": "C"}), lambda c: c.move("/a", "/b/c")]
)
def test_nothing_in_the_way_is_replaced(folder, obstacle, change):
    folder.connect({"a.md": "A"})
    folder.put({obstacle: "Kim"})
    folder.apply(change)
    assert "in the way" in folder.push().conflicts[0].reason
    assert folder.files() == {"a.md": "A", obstacle: "Kim"}


@pytest.mark.parametrize(
    ("method", "change", "files"),
    [
        ("create", lambda c: c.create("/b", {"body": "B"}), {"a.md": "A\n\nKim", "b.md": "B"}),
        ("update", lambda c: c.move("/a", "/b"), {"b.md": "A\n\nKim"}),
    ],
)
def test_a_repeated_push_adopts_what_the_last_one_wrote(site, folder, monkeypatch, method, change, files):
    folder.connect({"a.md": "A"})
    folder.put({"a.md": "A\n\nKim"})
    folder.apply(change)
    with monkeypatch.context() as patch:
        write = getattr(Writer, method)
        patch.setattr(Writer, method, lambda *given: write(*given) and 1 / 0)
        assert folder.push().error
    folder.pushed()
    folder.pull()
    assert folder.files() == files == {f"{path[1:]}.md": each["body"] for path, each in site.pages().items()}


def test_no_link_leads_a_write_outside(folder, tmp_path):
    folder.connect({"a/b/c.md": "C", "a/b/d.md": "D", "e.md": "E", "f.md": "F"})
    outside = write_tree(tmp_path / "outside", {"b/c.md": "C", "b/d.md": "D", "e.md": "E"})
    shutil.rmtree(folder.path / "a")
    (folder.path / "a").symlink_to(outside)
    (folder.path / "e.md").unlink()
    (folder.path / "e.md").symlink_to(outside / "e.md")
    folder.apply(
        lambda content: [content.set_field(path, "body", "New") for path in ("/a/b/c", "/e")],
        lambda content: content.delete("/a/b/d"),
        lambda content: content.create("/a/new/page", {}),
        lambda content: content.move("/f", "/a/f"),
    )
    assert ["is a link" in reason for reason in folder.push().skipped.values()] == [True] * 5
    assert read_tree(outside) == {"b/c.md": "C", "b/d.md": "D", "e.md": "E"}


@pytest.mark.parametrize(
    ("path", "kind", "reason"),
    [
        ("/logo", "media", "none for media"),
        ("/public/a", "page", "leaves out public/a.md"),
        ("/old/a", "page", "leaves out old/a.md"),
        ("/:tmp/a", "page", "Git ignores :tmp/a.md"),
        ("/compose.yml", "data", "not among the site's data files"),
    ],
)
def test_what_a_pull_would_not_find_again_is_refused(site, folder, path, kind, reason):
    folder.commit({"hugo.toml": "", ".gitignore": ":tmp/"})
    folder.connect(exclude=["old"])
    site.core.content.create(site.admin, path, {}, type=kind)
    assert reason in folder.push().skipped[path]
    assert folder.git("status", "--porcelain", "--ignored") == ""


def test_data_files(site, folder):
    nav = "# Menu\n- name: Home  # first\n- name: 'Help'\n"
    folder.connect({"_data/nav.yml": nav, "_data/nav.md": "About the menu"})
    assert (site.page("/_data/nav.yml").type, site.page("/_data/nav").type) == ("data", "page")
    set_id = folder.apply(
        lambda content: content.set_field("/_data/nav.yml", "_value", [{"name": "Home"}, {"name": "FAQ"}]),
        lambda content: content.create("/_data/team.yaml", {"lead": "Kim"}, "data"),
        lambda content: content.create("/_data/hours", {"open": 9}, "data"),
    )
    assert folder.pushed().warnings == []
    assert [folder.text(f"_data/{name}") for name in ("nav.yml", "team.yaml", "hours.yml")] == [
        nav.replace("Help", "FAQ"),
        "lead: Kim\n",
        "open: 9\n",
    ]
    assert (folder.pull().updated, site.page("/_data/hours.yml").fields["open"]) == ([], 9)
    folder.undo(set_id)
    assert folder.files() == {"_data/nav.yml": nav, "_data/nav.md": "About the menu"}


@pytest.mark.parametrize(
    ("change", "files"),
    [
        (lambda c: (c.delete("/a"), c.move("/b", "/a")), {"a.md": "B"}),
        (lambda c: (c.delete("/b"), c.move("/a", "/b")), {"b.md": "A"}),
        (lambda c: (c.move("/b", "/c"), c.move("/a", "/b")), {"b.md": "A", "c.md": "B"}),
        (
            lambda c: (c.move("/a", "/c"), c.create("/a", {"body": "New"})),
            {"a.md": "New", "b.md": "B", "c.md": "A"},
        ),
        (lambda c: (c.delete("/a"), c.create("/a", {"body": "New"})), {"a.md": "New", "b.md": "B"}),
    ],
)
def test_a_name_passes_from_one_page_to_another(folder, change, files):
    folder.connect({"a.md": "A".encode("utf-8-sig"), "b.md": "B"})
    set_id = folder.apply(change)
    folder.pushed()
    assert {name: text.lstrip("\ufeff") for name, text in folder.files().items()} == files
    folder.undo(set_id)
    assert folder.files() == {"a.md": "\ufeffA", "b.md": "B"}


def test_a_new_item_of_a_defined_type_is_a_markdown_file_and_keeps_its_type(site, folder):
    site.define("content-type", "product", allowsOtherFields=True)
    folder.connect({"a.md": "A"})
    folder.apply(lambda content: content.create("/saw", {"body": "Sharp."}, "product"))
    folder.pushed()
    assert (folder.files()["saw.md"], folder.pull().updated, site.page("/saw").type) == (
        "Sharp.",
        [],
        "product",
    )


def test_a_page_that_both_sides_moved_is_a_conflict(folder):
    folder.connect({"a.md": "A", "z.md": "Z"})
    (folder.path / "a.md").rename(folder.path / "b.md")
    folder.apply(lambda content: content.move("/a", "/c"))
    assert (len(folder.push().conflicts), sorted(folder.files())) == (1, ["b.md", "z.md"])
