import os
import subprocess
import unicodedata
from concurrent.futures import ThreadPoolExecutor

import pytest

from copydesk import Conflict, Forbidden, InvalidInput, NotFound
from copydesk.workspaces import workspace as module
from support.office import workspace_of


@pytest.fixture
def workspace(site):
    return workspace_of(site)


@pytest.fixture
def folder(site, workspace):
    workspace.write("first.txt", b"1")
    return site.core.config.home / "workspaces" / str(site.admin.id) / "files"


def test_each_change_is_a_version_and_a_restore_can_be_undone(workspace):
    workspace.write("notes/a.txt", b"one")
    workspace.write("notes/a.txt", b"two", "Second\nthoughts")
    workspace.write("b.txt", b"other")
    second, first = workspace.versions("notes")
    assert (second.note, first.note, first.paths) == ("Second thoughts", "Wrote notes/a.txt", ["notes/a.txt"])
    workspace.restore("notes/a.txt", first.id)
    assert workspace.read("notes/a.txt") == b"one"
    workspace.restore("notes/a.txt", second.id)
    assert workspace.read("notes/a.txt") == b"two"
    assert [len(workspace.versions(*each)) for each in (["notes/a.txt"], [""], ["", 4])] == [4, 5, 1]


def test_writing_the_same_again_is_no_version(workspace):
    for _ in range(2):
        workspace.write("a.txt", b"one")
    assert len(workspace.versions()) == 1


def test_a_moved_or_deleted_file_comes_back(workspace):
    workspace.write("a/b.txt", b"one")
    workspace.move("a/b.txt", "c.txt")
    workspace.delete("c.txt")
    assert workspace.files() == []
    deleted, moved, _ = workspace.versions()
    with pytest.raises(NotFound, match="before it was removed"):
        workspace.restore("c.txt", deleted.id)
    workspace.restore("c.txt", moved.id)
    assert workspace.read("c.txt") == b"one"


def test_a_move_replaces_nothing(workspace):
    workspace.write("a.txt", b"a")
    workspace.write("b.txt", b"b")
    with pytest.raises(Conflict):
        workspace.move("a.txt", "b.txt")
    assert workspace.read("b.txt") == b"b"


def test_git_itself_reads_the_versions_also_where_a_file_became_a_folder(workspace, folder):
    workspace.write("plan", b"file")
    (folder / "plan").unlink()
    workspace.write("plan/één.txt", b"in a folder")

    def git(*arguments):
        command = ["git", "--git-dir", folder.parent / "versions.git", *arguments]
        return subprocess.run(command, capture_output=True, check=True, text=True).stdout

    git("fsck", "--strict")
    assert git("show", "HEAD:plan/één.txt") == "in a folder"
    assert git("show", "HEAD~:plan") == "file"


@pytest.mark.parametrize("change", [lambda w: w.write("first.txt", b"new"), lambda w: w.delete("first.txt")])
def test_what_a_person_saved_in_the_folder_is_kept_before_it_is_replaced(workspace, folder, change):
    (folder / "first.txt").write_text("by hand")
    change(workspace)
    assert workspace.read("first.txt", workspace.versions()[1].id) == b"by hand"


@pytest.mark.parametrize(
    "path",
    [
        "../x",
        "a/../../x",
        "..\\x",
        "a/ .. /x",
        ".git/config",
        "a/.GIT/x",
        "a\0b",
        "nul.txt",
        "a:b",
        "reports/",
        "...",
        "x" * 300,
        "",
    ],
    ids=range(13),
)
def test_a_bad_path_is_refused(workspace, path):
    with pytest.raises(InvalidInput):
        workspace.write(path, b"x")
    assert workspace.files() == []


def test_an_absolute_path_means_one_in_the_workspace(workspace, tmp_path):
    (outside := tmp_path / "outside.txt").write_text("secret")
    with pytest.raises(NotFound):
        workspace.read(str(outside))
    assert workspace.write("/a\\b.txt", b"x").path == "a/b.txt"


def test_no_link_or_pipe_is_followed(workspace, folder, tmp_path):
    (outside := tmp_path / "outside").mkdir()
    (outside / "secret.txt").write_text("secret")
    (folder / "door").symlink_to(outside)
    (folder / "hatch.txt").symlink_to(outside / "secret.txt")
    os.mkfifo(folder / "pipe")
    assert [file.path for file in workspace.files()] == ["first.txt"]
    for path in ("door/secret.txt", "hatch.txt", "pipe"):
        for act in (workspace.read, workspace.delete, lambda path: workspace.write(path, b"x")):
            with pytest.raises((InvalidInput, NotFound)) as refused:
                act(path)
            assert str(tmp_path) not in refused.value.message
    assert (outside / "secret.txt").read_text() == "secret"


def test_a_file_and_a_folder_do_not_replace_each_other(workspace):
    workspace.write("a/b.txt", b"x")
    for path in ("a", "a/b.txt/c.txt"):
        with pytest.raises(InvalidInput, match=r"is a (file|folder)"):
            workspace.write(path, b"y")
    assert len(workspace.versions()) == 1


def test_a_name_as_macos_saves_it_is_the_same_name(workspace, folder):
    (folder / unicodedata.normalize("NFD", "café.txt")).write_bytes("crème".encode("cp1252"))
    assert workspace.text("café.txt") == "crème"
    workspace.write("café.txt", b"new")
    assert [file.path for file in workspace.files()] == ["café.txt", "first.txt"]


def test_text_files_read_as_they_are_and_others_say_why_not(workspace):
    workspace.write("a.csv", "a;b\r\n".encode("utf-16"))
    workspace.write("empty.txt", b"")
    workspace.write("a.bin", bytes(range(256)))
    assert (workspace.text("a.csv"), workspace.text("empty.txt")) == ("a;b\r\n", "")
    with pytest.raises(InvalidInput, match="no text that can be read"):
        workspace.text("a.bin")


def test_users_do_not_share_one_and_a_viewer_cannot_write(site, workspace):
    workspace.write("a.txt", b"mine")
    assert workspace_of(site, site.add_user("ed")).files() == []
    with pytest.raises(Forbidden):
        workspace_of(site, site.add_user("vi", "viewer")).write("a.txt", b"x")


def test_edits_under_the_lock_are_all_kept(site, workspace):
    workspace.write("log.txt", b"")

    def append(_):
        own = workspace_of(site)
        with own.locked():
            own.write("log.txt", own.read("log.txt") + b"x")

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(append, range(12)))
    assert workspace.read("log.txt") == b"x" * 12


def test_a_full_workspace_has_room_again_once_its_versions_are_forgotten(workspace, monkeypatch):
    monkeypatch.setattr(module, "MAX_BYTES", 450)
    for letter in (b"a", b"b"):
        workspace.write("a.txt", letter * 100)
    with pytest.raises(InvalidInput, match="forget old versions"):
        workspace.write("a.txt", b"c" * 100)
    workspace.forget_versions()
    assert (workspace.versions(), workspace.read("a.txt")) == ([], b"b" * 100)
    workspace.write("a.txt", b"c" * 100)


def test_a_long_korean_name_is_a_name_like_any_other(workspace):
    path = workspace.write(f"{'한' * 60}/{'글' * 60}.txt", b"x").path
    assert [file.path for file in workspace.files()] == [path]


def test_a_lock_that_a_crash_left_in_the_repository_blocks_nothing(workspace, folder):
    (folder.parent / "versions.git/refs/heads/main.lock").touch()
    workspace.write("first.txt", b"2")
    assert len(workspace.versions()) == 2
