import os
import shutil

import pytest

from copydesk import InvalidInput, NotFound
from copydesk.content.reach import KNOWLEDGE, Reach
from copydesk.sources.definition import SOURCE
from copydesk_plugins.documents import knowledge, limits, reader, walking
from plugins.documents.document_files import pdf, pdf_line, word, word_paragraph
from support.site import write_tree

FILES = {"leave.md": "# Time off\n\nAsk early.", "pay/dates.txt": "The 25th."}


class Shelf:
    """A connected folder, which notes the files that each pull reads and converts."""

    def __init__(self, site, path, monkeypatch):
        self.site, self.path, self.read, self.converted = site, write_tree(path, FILES), [], []
        source = {"type": "knowledge", "root": "/hr", "settings": {"folder": str(path)}}
        site.core.definitions.create(site.admin, SOURCE, {"alias": "hr", "name": "HR", **source})
        read, convert = walking.File.read, reader.READER.convert
        monkeypatch.setattr(walking.File, "read", lambda file: self.read.append(file.name) or read(file))
        monkeypatch.setattr(
            reader.READER, "convert", lambda *job: self.converted.append(job[1]) or convert(*job)
        )
        monkeypatch.setattr(knowledge, "_CLOCK_TICK_SECONDS", 0)

    def pull(self, files=None):
        write_tree(self.path, files or {})
        self.read.clear()
        self.converted.clear()
        return self.site.core.sources.pull(self.site.admin, "hr")

    @property
    def items(self):
        with self.site.core.database.read() as uow:
            return {item.path: item for item in uow.content.scan(Reach(KNOWLEDGE))}


@pytest.fixture
def shelf(site, tmp_path, monkeypatch):
    made = Shelf(site, tmp_path / "documents", monkeypatch)
    assert made.pull().created == ["/hr/leave.md", "/hr/pay/dates.txt"]
    return made


def test_each_document_is_an_item_outside_the_site(site, shelf):
    shelf.pull({"a.pdf": pdf(pdf_line("One", 11, 700)), "a.DOCX": word(word_paragraph("Two"))})
    assert {path: item.fields for path, item in shelf.items.items()} == {
        "/hr/a.DOCX": {"title": "a", "file": "a.DOCX", "body": "Two"},
        "/hr/a.pdf": {"title": "a", "file": "a.pdf", "body": "One"},
        "/hr/leave.md": {"title": "Time off", "file": "leave.md", "body": FILES["leave.md"]},
        "/hr/pay/dates.txt": {"title": "dates", "file": "pay/dates.txt", "body": "The 25th."},
    }
    assert site.pages() == {}
    assert "only read" in site.core.sources.push(site.admin, "hr").error


def test_users_see_knowledge_within_their_roots(site, shelf):
    clerk = site.add_user("clerk", content_roots=["/hr/pay"])
    assert site.core.content.get(clerk, shelf.items["/hr/pay/dates.txt"].id).title == "dates"
    with pytest.raises(NotFound):
        site.core.content.get(clerk, shelf.items["/hr/leave.md"].id)


def test_only_what_changed_is_read_even_after_a_restart(shelf):
    knowledge._sightings.clear()
    report = shelf.pull({"pay/dates.txt": "The 1st."})
    assert (report.updated, report.unchanged, shelf.read) == (["/hr/pay/dates.txt"], 1, ["pay/dates.txt"])
    (shelf.path / "leave.md").unlink()
    assert (shelf.pull().deleted, shelf.read) == (["/hr/leave.md"], [])


def test_a_touched_file_is_read_once_and_not_converted(shelf):
    os.utime(shelf.path / "leave.md", (1, 1))
    assert (shelf.pull().unchanged, shelf.read, shelf.converted) == (2, ["leave.md"], [])
    assert (shelf.pull().unchanged, shelf.read) == (2, [])


def test_the_times_of_a_file_that_was_just_saved_are_not_trusted(shelf, monkeypatch):
    monkeypatch.setattr(knowledge, "_CLOCK_TICK_SECONDS", 3600)
    for _ in range(2):
        assert (shelf.pull().unchanged, shelf.read, shelf.converted) == (2, list(FILES), [])


def test_a_broken_file_keeps_its_text_and_is_reported_but_converted_once(shelf):
    assert "binary data" in shelf.pull({"leave.md": b"\0\1\2"}).skipped["leave.md"]
    assert (list(shelf.pull().skipped), shelf.read) == (["leave.md"], [])
    assert shelf.items["/hr/leave.md"].title == "Time off"
    assert shelf.pull(FILES).skipped == {}


def test_an_emptied_file_loses_its_text(shelf):
    report = shelf.pull({"leave.md": " \n", "scan.pdf": pdf("")})
    assert (report.deleted, report.skipped) == (["/hr/leave.md"], {"scan.pdf": knowledge.NO_TEXT})
    assert report.warnings == ["leave.md no longer holds any text, so it was removed."]
    assert (list(shelf.pull().skipped), shelf.converted) == (["leave.md", "scan.pdf"], [])
    assert shelf.pull(FILES).created == ["/hr/leave.md"]


def test_a_folder_that_cannot_be_read_is_not_a_deletion(shelf, monkeypatch):
    real_open = os.open

    def locked(name, *arguments, **options):  # Permissions do not stop root.
        if name in ("pay", "leave.md"):
            raise PermissionError(13, "Permission denied")
        return real_open(name, *arguments, **options)

    write_tree(shelf.path, {"leave.md": "New."})
    monkeypatch.setattr(os, "open", locked)
    assert shelf.pull().skipped == dict.fromkeys(
        ["leave.md", "pay/"], "It cannot be read: Permission denied. Check its permissions."
    )
    monkeypatch.setattr(os, "open", real_open)
    shutil.rmtree(shelf.path)
    assert "cannot be read as a folder" in shelf.pull().error
    assert len(shelf.items) == 2


def test_what_is_no_document_is_left_out(shelf, tmp_path):
    outside = write_tree(tmp_path / "outside", {"secret.txt": "Secret."})
    (shelf.path / "link.txt").symlink_to(outside / "secret.txt")
    (shelf.path / "linked").symlink_to(outside)
    (shelf.path / "loop.txt").symlink_to("loop.txt")
    os.mkfifo(shelf.path / "pipe.txt")
    with (shelf.path / "huge.pdf").open("wb") as huge:
        huge.truncate(limits.MAX_FILE_BYTES + 1)
    report = shelf.pull(
        dict.fromkeys([".a.txt", ".git/b.txt", "~$leave.docx", "old.doc", "a.png", "b.png"], "x")
    )
    assert (report.created, shelf.read) == ([], [])
    assert list(report.skipped) == ["huge.pdf", "link.txt", "linked/", "loop.txt", "pipe.txt"]
    assert report.warnings == ["Files of other kinds were ignored: .png (2), .doc (1)."]


def test_the_sites_own_files_are_never_knowledge(site, tmp_path):
    write_tree(tmp_path, {"home/private.txt": "Mine.", "public.txt": "Ours."})
    assert [file.name for file in walking.walk(tmp_path, leaving_out=tmp_path / "home")] == ["public.txt"]
    source = {"alias": "own", "name": "Own", "type": "knowledge", "settings": {"folder": "."}}
    site.core.definitions.create(site.admin, SOURCE, source)
    assert "site's own folder" in site.core.sources.pull(site.admin, "own").error
    with pytest.raises(InvalidInput, match="folder"):
        site.core.definitions.create(site.admin, SOURCE, source | {"alias": "none", "settings": {}})


def test_odd_names_all_get_a_path(shelf):
    long = "x" * 245
    names = [
        "営業 #1?.txt",
        "a\\b.txt",
        "a\nb.txt",
        os.fsdecode(b"caf\xe9.txt"),
        f"{long}1.txt",
        f"{long}2.txt",
    ]
    report = shelf.pull({name: f"Text {n}" for n, name in enumerate([*names, f"{long}/{long}/{long}.txt"])})
    assert (len(set(report.created)), report.skipped) == (7, {})
    assert {"/hr/営業 #1?.txt", "/hr/a_b.txt", "/hr/caf%E9.txt"} < set(report.created)
    assert (shelf.pull().unchanged, shelf.read) == (9, [])
