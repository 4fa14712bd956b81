"""What differs on Windows and macOS, imitated here."""

import io
import socket
import sys
from pathlib import Path

import pytest

from copydesk import Cancellation, CopydeskError, LocalServer
from copydesk.folders.files import write_files
from copydesk.media.blobs import Blobs
from copydesk_plugins import folder, telephone
from copydesk_plugins.browsing.browser.process import require_playwright
from copydesk_plugins.documents.reader import Reader
from copydesk_plugins.documents.walking import walk
from copydesk_plugins.office.apart import apart


@pytest.mark.parametrize("name", ["C:up.md", "news/why?.md", "con.md", "a/LPT1/b.md", "etc./a.md", "aux .md"])
def test_windows_gets_no_file_that_it_would_take_for_something_else(tmp_path, monkeypatch, name):
    allowed = {"console.md": b"", "a.b/com10.md": b""}
    with monkeypatch.context() as windows:
        windows.setattr(sys, "platform", "win32")
        with pytest.raises(CopydeskError, match="Windows allows no file named"):
            write_files(tmp_path, allowed | {name: b""}, ())
        assert list(tmp_path.iterdir()) == []
        write_files(tmp_path, allowed, ())
    write_files(tmp_path, {name: b"Here it may."}, ())
    assert (tmp_path / name).read_bytes() == b"Here it may."


def test_no_page_overwrites_another_on_a_disk_that_ignores_case(tmp_path, monkeypatch):
    twins = {"News.md": b"1", "news.md": b"2"}
    write_files(tmp_path / "exact", twins, ())
    assert {file.name: file.read_bytes() for file in (tmp_path / "exact").iterdir()} == twins

    def exists(path):
        return path.name.lower() in [each.name.lower() for each in path.parent.iterdir()]

    with monkeypatch.context() as lenient, pytest.raises(CopydeskError, match="are one file"):  # noqa: PT012
        lenient.setattr(Path, "exists", exists)
        write_files(tmp_path / "lenient", twins, ())
    assert not (tmp_path / "lenient").exists()


def test_a_file_can_be_uploaded_again_while_it_cannot_be_replaced(tmp_path, monkeypatch):
    def in_use(*_):
        raise PermissionError

    blobs = Blobs(tmp_path)
    first = blobs.put(io.BytesIO(b"Bytes"))
    monkeypatch.setattr(Path, "replace", in_use)
    assert (blobs.put(io.BytesIO(b"Bytes")), len(list(tmp_path.iterdir()))) == (first, 1)
    with pytest.raises(FileNotFoundError):
        blobs.put(io.BytesIO(b"Others"))


def test_what_windows_lacks_says_so(tmp_path, monkeypatch):
    attempts = [
        lambda: folder.register_sources()[0].connect(None),
        lambda: list(walk(tmp_path, tmp_path)),
        lambda: Reader().convert("pdf", b"%PDF"),
        lambda: apart(Cancellation(), "any:thing"),
        lambda: telephone._serve(None),
        require_playwright,
        lambda: LocalServer.find(tmp_path),
    ]
    with monkeypatch.context() as windows:
        windows.setattr(sys, "platform", "win32")
        windows.delattr(socket, "AF_UNIX")
        for attempt in attempts:
            with pytest.raises(CopydeskError, match=r"Linux or macOS|Windows lacks"):
                attempt()
