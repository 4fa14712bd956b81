import os
import shutil

import pytest

from copydesk import Conflict, CopydeskError, Forbidden, InvalidInput
from core.folders.folder import Folder as AnyFolder
from support.site import write_tree

HOURS = "---\r\n# Keep me\r\ntitle:   'Hours'\r\n---\r\n\r\nOpen on Monday.\r\n\r\nTea is {{ price }}.\r\n"
FILES = {"visit/Opening Hours.markdown": HOURS, "index.md": "No front matter, no last line end"}
PAGE, FILE = "/visit/Opening Hours", "visit/Opening Hours.markdown"


class Folder(AnyFolder):
    def edit(self, old, new):
        write_tree(self.path, {FILE: self.files[FILE].replace(old, new)})


@pytest.fixture
def site(any_site):
    return any_site


@pytest.fixture
def folder(site, tmp_path):
    made = Folder(site, write_tree(tmp_path / "pages", FILES))
    made.load()
    return made


def rewrite(site, old, new):
    site.edit(PAGE, body=site.page(PAGE).fields["body"].replace(old, new))


def test_an_export_changes_only_what_was_edited_and_an_undo_restores_every_byte(site, folder, tmp_path):
    fresh = Folder(site, tmp_path / "new" / "out")
    fresh.save()
    assert fresh.files == FILES
    assert folder.save().written == []

    set_id = site.stage(
        lambda c: (c.set_field(PAGE, "title", "Times"), c.set_field("/index", "title", "Home"))
    )
    site.sets.apply(site.admin, set_id)
    folder.save()
    assert folder.files[FILE] == HOURS.replace("'Hours'", "'Times'")
    site.sets.undo(site.admin, set_id)
    folder.save()
    assert folder.files == FILES


def test_importing_again_changes_nothing(site, folder):
    report = folder.load()
    assert (report.created, report.updated, report.unchanged, site.page(PAGE).version) == ([], [], 2, 1)


@pytest.mark.parametrize(
    "order", [("load", "save"), ("save", "load"), ("save", "save", "load", "load", "save")]
)
def test_edits_on_both_sides_are_merged_in_any_order(site, folder, order):
    rewrite(site, "Monday", "Friday")
    folder.edit("Tea", "Coffee")
    folder.edit("# Keep me", "# A colleague's comment")
    for action in order:
        getattr(folder, action)()
    wanted = (
        HOURS.replace("Monday", "Friday").replace("Tea", "Coffee").replace("Keep me", "A colleague's comment")
    )
    assert folder.files[FILE] == wanted
    assert site.page(PAGE).fields["body"] == "\nOpen on Friday.\n\nCoffee is {{ price }}.\n"


def test_a_copy_of_the_folder_merges_against_the_last_import(site, folder, tmp_path):
    rewrite(site, "Monday", "Friday")
    copy = Folder(site, shutil.copytree(folder.path, tmp_path / "clone"))
    copy.edit("Tea", "Coffee")
    assert copy.load().updated == [PAGE]
    assert site.page(PAGE).fields["body"] == "\nOpen on Friday.\n\nCoffee is {{ price }}.\n"


def test_a_second_edit_of_exported_words_is_no_conflict(site, folder):
    for old, new in ("Monday", "Friday"), ("Friday", "Sunday"):
        rewrite(site, old, new)
        folder.save()
    assert folder.files[FILE] == HOURS.replace("Monday", "Sunday")


def test_an_export_that_was_discarded_is_written_again(site, folder):
    rewrite(site, "Monday", "Friday")
    folder.save()
    write_tree(folder.path, FILES)
    report = folder.save()
    assert (report.written, f"1 file ({FILE}) went back" in report.warnings[0]) == ([FILE], True)


@pytest.mark.parametrize("action", ["load", "save"])
def test_a_conflict_writes_nothing_until_a_side_is_chosen(site, folder, action):
    rewrite(site, "Monday", "Friday")
    site.add_page("/only-here")
    folder.edit("Monday", "Sunday")
    write_tree(folder.path, {"only-there.md": "New."})
    before = site.pages(), folder.files
    with pytest.raises(Conflict) as refusal:
        getattr(folder, action)()
    assert [(clash.path, clash.field) for clash in refusal.value.clashes] == [(PAGE, "body")]
    assert refusal.value.clashes[0].reason == f"Copydesk has “Friday” where {FILE} has “Sunday”"
    assert (site.pages(), folder.files) == before

    getattr(folder, action)("files" if action == "load" else "copydesk")
    folder.save()
    day = "Sunday" if action == "load" else "Friday"
    assert (day in folder.files[FILE], day in site.page(PAGE).fields["body"]) == (True, True)


def test_moves_new_pages_and_deletions_reach_the_files_and_come_back(site, folder):
    set_id = site.stage(
        lambda c: (c.move(PAGE, "/hours"), c.delete("/index"), c.create("/new", {"body": "Hi\n"}))
    )
    site.sets.apply(site.admin, set_id)
    assert folder.load().created == []
    folder.save()
    assert folder.files == {"hours.markdown": HOURS, "new.md": "Hi\n"}
    assert not (folder.path / "visit").exists()
    site.sets.undo(site.admin, set_id)
    folder.save()
    assert folder.files == FILES


def test_a_colleagues_deletion_is_followed_unless_the_page_was_edited(site, folder):
    (folder.path / FILE).unlink()
    assert folder.save().written == []
    rewrite(site, "Monday", "Friday")
    for action in folder.load, folder.save:
        with pytest.raises(Conflict, match="1 conflict"):
            action()
    rewrite(site, "Friday", "Monday")
    assert folder.load().deleted == [PAGE]
    write_tree(folder.path, FILES)
    assert folder.load().created == [PAGE]


def test_an_emptied_folder_is_filled_again(folder):
    shutil.rmtree(folder.path)
    folder.save()
    assert folder.files == FILES


def test_a_page_deleted_here_but_edited_there_is_a_conflict(site, folder):
    site.sets.apply(site.admin, site.stage(lambda content: content.delete(PAGE)))
    folder.edit("Tea", "Coffee")
    for action in folder.load, folder.save:
        with pytest.raises(Conflict):
            action()
    assert folder.load("files").created == [PAGE]


def test_an_import_names_what_it_skips(site, tmp_path):
    files = {
        "good.md": "Fine.",
        "good.markdown": "Twin.",
        "broken.md": "---\na: [\n---\n",
        "binary.md": b"\x00\x01",
    }
    write_tree(tmp_path / "in", files | {"huge.md": "x" * 5_000_001, "logo.png": "", ".git/x.md": ""})
    (tmp_path / "in/link.md").symlink_to(tmp_path / "in/good.md")
    os.mkfifo(tmp_path / "in/pipe.md")
    report = Folder(site, tmp_path / "in").load()
    assert (report.created, site.page("/good").fields["body"]) == (["/good"], "Fine.")
    assert sorted(report.skipped) == [
        "binary.md",
        "broken.md",
        "good.markdown",
        "huge.md",
        "link.md",
        "pipe.md",
    ]
    assert sorted(report.ignored) == [".git/", "logo.png"]


def test_a_file_that_broke_is_neither_deleted_nor_overwritten(site, folder):
    folder.edit("'Hours'", "[")
    assert (folder.load().deleted, folder.save().written) == ([], [])
    rewrite(site, "Monday", "Friday")
    with pytest.raises(Conflict):
        folder.save()


@pytest.mark.parametrize("obstacle", ["stranger", "folder", "link"])
def test_an_export_overwrites_nothing_that_it_does_not_know(site, tmp_path, obstacle):
    site.add_page("/a/b", body="Ours.")
    write_tree(
        tmp_path / "out", {{"stranger": "a/b.md", "folder": "a/b.md/x", "link": "x"}[obstacle]: "Theirs."}
    )
    if obstacle == "link":
        (tmp_path / "out/a").symlink_to(tmp_path)
    with pytest.raises(Conflict):
        Folder(site, tmp_path / "out").save()


def test_a_full_disk_leaves_nothing_half_written(site, folder, monkeypatch):
    site.edit("/index", title="Home")
    site.add_page("/zoo/last", body="Last.")
    write = type(folder.path).write_bytes

    def fill_up(path, data):
        if data == b"Last.":
            raise OSError(28, "No space left on device")
        write(path, data)

    monkeypatch.setattr(type(folder.path), "write_bytes", fill_up)
    with pytest.raises(CopydeskError, match=r"zoo/last\.md cannot be written: No space"):
        folder.save()
    assert (folder.files, (folder.path / "zoo").exists()) == (FILES, False)


def test_a_wrong_folder_or_user_is_refused(site, tmp_path):
    with pytest.raises(InvalidInput, match="cannot be read as a folder"):
        Folder(site, tmp_path / "nowhere").load()
    with pytest.raises(InvalidInput, match="no readable page"):
        Folder(site, write_tree(tmp_path / "in", {"a.txt": ""})).load()
    with pytest.raises(Forbidden):
        site.core.folders.export_to(site.add_user("ed"), tmp_path)


def test_a_discarded_export_is_not_mistaken_for_an_edit_when_the_file_changes_elsewhere(site, folder):
    rewrite(site, "Monday", "Friday")
    folder.save()
    write_tree(folder.path, {FILE: HOURS.replace("Tea", "Coffee")})
    folder.load()
    assert site.page(PAGE).fields["body"] == "\nOpen on Friday.\n\nCoffee is {{ price }}.\n"


@pytest.mark.parametrize(
    ("old", "new"), [("Friday", "Monday"), ("Friday", "Sunday"), ("Open on Friday.\r\n", "")]
)
def test_a_colleague_can_correct_part_of_an_export(site, folder, old, new):
    rewrite(site, "Monday.\n\nTea", "Friday.\n\nCoffee")
    folder.save()
    folder.edit(old, new)
    corrected = folder.files
    folder.save()
    assert (folder.load().updated, folder.save().written, folder.files) == ([PAGE], [], corrected)


def test_an_edited_copy_of_an_export_does_not_bring_an_undone_edit_back(site, folder, tmp_path):
    rewrite(site, "Monday", "Friday")
    folder.save()
    rewrite(site, "Friday", "Monday")
    copy = Folder(site, shutil.copytree(folder.path, tmp_path / "clone"))
    copy.edit("Tea", "Coffee")
    copy.load()
    assert site.page(PAGE).fields["body"] == "\nOpen on Monday.\n\nCoffee is {{ price }}.\n"


@pytest.mark.parametrize("text", [HOURS, "Something new."])
def test_a_file_that_is_put_back_after_an_exported_deletion_is_a_page_again(site, folder, text):
    site.sets.apply(site.admin, site.stage(lambda content: content.delete(PAGE)))
    folder.save()
    write_tree(folder.path, {FILE: text})
    assert (folder.save().removed, folder.load().created, folder.files[FILE]) == ([], [PAGE], text)


def test_a_colleague_can_delete_a_page_that_was_made_here(site, folder):
    site.add_page("/new")
    folder.save()
    (folder.path / "new.md").unlink()
    assert (folder.save().written, folder.load().deleted) == ([], ["/new"])


def test_a_reverted_export_is_pointed_out_until_it_is_accepted(site, folder):
    rewrite(site, "Monday", "Friday")
    folder.save()
    write_tree(folder.path, FILES)
    for report in folder.load(), folder.load():
        assert (report.updated, "--prefer files" in report.warnings[0]) == ([], True)
    assert folder.load("files").updated == [PAGE]
    assert (folder.load().warnings, folder.save().written, folder.files) == ([], [], FILES)


@pytest.mark.parametrize("order", [("load", "save"), ("save", "save", "load"), ("save", "load", "save")])
def test_a_page_follows_its_renamed_file_and_can_still_be_undone(site, folder, order):
    set_id = site.stage(lambda content: content.set_field(PAGE, "title", "Times"))
    site.sets.apply(site.admin, set_id)
    (folder.path / FILE).rename(folder.path / "hours.md")
    for action in order:
        getattr(folder, action)()
    assert (sorted(site.pages()), folder.files["hours.md"]) == (
        ["/hours", "/index"],
        HOURS.replace("Hours", "Times"),
    )
    site.sets.undo(site.admin, set_id)
    folder.save()
    assert folder.files == {"hours.md": HOURS, "index.md": FILES["index.md"]}


def test_a_file_that_goes_and_comes_back_is_the_same_page(site, folder):
    set_id = site.stage(lambda content: content.set_field(PAGE, "title", "Times"))
    (folder.path / FILE).unlink()
    folder.load()
    write_tree(folder.path, FILES)
    folder.load()
    site.sets.apply(site.admin, set_id)
    assert site.page(PAGE).title == "Times"


def test_likely_mistakes_are_refused_or_pointed_out(site, folder, tmp_path):
    with pytest.raises(InvalidInput, match="Import that instead"):
        Folder(site, folder.path / "visit").load()
    assert "every page twice" in Folder(site, folder.path / "out").save().warnings[0]
    other = write_tree(tmp_path / "other", {"index.md": "<<<<<<< HEAD\na\n=======\nb\n>>>>>>> main\n"})
    merge, stayed = Folder(site, other).load().warnings
    assert ("index.md" in merge, PAGE in stayed) == (True, True)


def test_an_export_clears_up_after_one_that_was_killed(folder):
    write_tree(folder.path, {f"visit/.copydesk-{'0' * 32}": "Half", ".copydesk-notes": "Mine"})
    folder.save()
    assert folder.files == FILES | {".copydesk-notes": "Mine"}
