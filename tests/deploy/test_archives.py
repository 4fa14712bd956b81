import io
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from copydesk.errors import InvalidInput
from copydesk_deploy.artifacts import archives
from copydesk_deploy.artifacts.archives import read_uploads, zipped
from copydesk_deploy.plan import Export


def archive(files, method=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method) as written:
        for name, content in files.items():
            written.writestr(name, content)
    return buffer.getvalue()


def read(*zips):
    return read_uploads(("a.ZIP", io.BytesIO(data)) for data in zips)


def test_an_export_comes_back_from_its_zip_as_it_was():
    files = {"agent.a.json": "\ufeff{}\r\n", "umbraco-ai-x.uda": "“é”"}
    assert read(zipped(Export(files=files))).files == files


def test_hidden_and_foreign_files_are_passed_over_and_no_name_is_a_path():
    names = ["./a.json", "b\\c.json", "../../d.json", ".git/e.json", "__MACOSX/a.json", "f.zip", "folder/"]
    source = read(archive(dict.fromkeys(names, "{}")))
    assert (sorted(source.files), source.others) == (["../../d.json", "./a.json", "b/c.json"], 1)


def test_a_name_that_macos_wrote_keeps_its_letters():
    unmarked = archive({"caf__.json": "{}"}).replace(b"__", "é".encode())
    assert list(read(unmarked).files) == ["café.json"]


def test_two_files_of_one_name_are_refused():
    with pytest.raises(InvalidInput, match="Two files"):
        read(archive({"a.json": "1"}), archive({"a.json": "2"}))


def test_the_limits_hold_for_all_zips_together(monkeypatch):
    monkeypatch.setattr(archives, "MAX_BYTES", 1500)
    with pytest.raises(InvalidInput, match="unpacks to more"):
        read(archive({"a.json": " " * 1000}), archive({"b.json": " " * 1000}))
    monkeypatch.setattr(archives, "MAX_FILES", 1)
    with pytest.raises(InvalidInput, match="There may be 1 files"):
        read(archive({"a.json": "", "b.json": ""}))


def test_a_member_that_cannot_be_read_safely_is_named():
    assert "unusual way" in read(archive({"a.json": "{}"}, zipfile.ZIP_BZIP2)).unreadable["a.json"]
    understated = archive({"a.json": " " * 70_000}).replace((70_000).to_bytes(4, "little"), b"\1\0\0\0")
    assert "damaged" in read(understated).unreadable["a.json"]


@given(st.dictionaries(st.integers(0, 120), st.integers(0, 255), max_size=4))
def test_damage_is_reported_and_never_changes_a_text(damage):
    data = bytearray(archive({"é.json": '{"a": "text"}'}))
    for place, byte in damage.items():
        data[place] = byte
    try:
        texts = set(read(bytes(data)).files.values())
    except InvalidInput:
        texts = set()
    assert texts <= {'{"a": "text"}', ""}
