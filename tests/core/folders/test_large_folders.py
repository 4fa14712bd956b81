"""An import works in batches, and plans before it takes the lock."""

import os
import pty
import subprocess
import sys
import tracemalloc
from pathlib import Path

import pytest

from copydesk import Cancellation, Conflict, CopydeskError
from copydesk.content import history
from copydesk.folders import saving, spool
from core.folders.folder import Folder
from support.site import write_tree

FILES = {f"{name}.md": f"One {name}.\n\nTwo.\n" for name in "abcde"}


@pytest.fixture
def folder(any_site, tmp_path, monkeypatch):
    monkeypatch.setattr(spool, "BATCH_PAGES", 2)
    return Folder(any_site, write_tree(tmp_path / "pages", FILES))


def meanwhile(action):
    """Progress that has someone else write, once, when every page has been compared."""
    waiting = [action]

    def progress(stage, done, total):
        if (stage, done) == ("Comparing", total) and waiting:
            waiting.pop()()

    return progress


def test_a_failure_in_a_late_batch_leaves_nothing(folder, monkeypatch):
    add_versions = saving.add_versions

    def failing(uow, actor, pages, action, **options):
        if pages[0].path == "/e":
            raise CopydeskError("The disk is full.")
        return add_versions(uow, actor, pages, action, **options)

    with monkeypatch.context() as patch:
        patch.setattr(saving, "add_versions", failing)
        with pytest.raises(CopydeskError, match="disk is full"):
            folder.load()
    assert (folder.site.pages(), len(folder.load().created), folder.load().unchanged) == ({}, 5, 5)


def test_the_indexer_makes_the_keywords_of_a_very_large_import(folder, monkeypatch):
    monkeypatch.setattr(history, "KEYWORDS_AT_ONCE", 2)
    core, admin = folder.site.core, folder.site.admin
    folder.load()
    assert (len(core.search.find(admin, "two")), core.search.pending(admin)) == (2, 3)
    with pytest.raises(Conflict, match="still being indexed"):
        core.content.select(admin, ["search:two"])
    core.search.catch_up(Cancellation())
    assert (len(core.content.select(admin, ["search:two"])), core.search.pending(admin)) == (5, 0)


def test_an_edit_made_while_it_plans_is_merged(folder):
    folder.load()
    write_tree(folder.path, {"a.md": "One a.\n\nTwo, theirs.\n"})
    folder.load(progress=meanwhile(lambda: folder.site.edit("/a", body="Ours a.\n\nTwo.\n")))
    assert folder.site.page("/a").fields["body"] == "Ours a.\n\nTwo, theirs.\n"


def test_a_page_made_while_it_plans_is_not_overwritten(folder):
    folder.load()
    write_tree(folder.path, {"f.md": "Theirs."})
    with pytest.raises(Conflict, match="1 conflict"):
        folder.load(progress=meanwhile(lambda: folder.site.add_page("/f", body="Ours.")))
    assert folder.site.page("/f").fields["body"] == "Ours."


def test_an_import_outdates_earlier_exports_as_bases(folder, tmp_path):
    folder.load()
    folder.site.edit("/a", body="One a.\n\nThree.\n")
    Folder(folder.site, tmp_path / "export").save()
    folder.site.edit("/a", body=FILES["a.md"])
    folder.load()
    clone = Folder(folder.site, write_tree(tmp_path / "clone", FILES | {"a.md": "One a.\n\nThree.\n"}))
    assert clone.load().updated == ["/a"]


def test_memory_holds_a_batch_and_not_the_folder(site, tmp_path, monkeypatch):
    monkeypatch.setattr(spool, "BATCH_BYTES", 100_000)
    folder = Folder(site, write_tree(tmp_path / "pages", FILES))
    folder.load()  # Loads what is imported on first use.
    write_tree(folder.path, {f"{number}.md": f"{number}{' ' * 100_000}" for number in range(100)})
    tracemalloc.start()
    try:
        for action in folder.load, folder.load, folder.save, Folder(site, tmp_path / "export").save:
            action()
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < 5_000_000


def test_a_terminal_shows_progress_and_a_pipe_does_not(site, tmp_path):
    command = [
        Path(sys.executable).with_name("copydesk"),
        "content",
        "import",
        write_tree(tmp_path / "in", FILES),
    ]
    variables = os.environ | {"COPYDESK_HOME": str(tmp_path / "home"), "TERM": "xterm"}
    screen, terminal = pty.openpty()
    subprocess.run(command, env=variables, stderr=terminal, check=True, timeout=120)
    os.close(terminal)
    with os.fdopen(screen, "rb") as shown:
        assert b"Reading" in shown.read1()
    assert subprocess.run(command, env=variables, capture_output=True, check=True, timeout=120).stderr == b""
