"""A folder, on a site that also holds posts, rows, media and data."""

import io
import shutil

import pytest

from copydesk import Conflict
from copydesk.content.reach import SITE, Reach
from copydesk.media.service import Upload
from core.folders.folder import Folder
from support.site import write_tree
from support.sources import Elsewhere

POST = "<p>We open on Monday.</p>\r\n\r\n<p>Tea is free.</p>\n<p>So is\rcake.</p>\r\n"
ROW = {"sku": "007", "price": 9.5, "note": "Two\r\nlines", "Größe (cm)": None, "a: b": ["yes"], "on": "no"}


@pytest.fixture
def far(any_site):
    source = Elsewhere(any_site)
    source.put("post", body=POST, fields={"title": "Hours"}, type="post", status="published", protected=True)
    source.put("ruled", body="---\r\ntitle: Not front matter\r\n---\r\n", status="draft")
    source.put("marked", body="\ufeffStarts with a mark")
    source.put("data", fields={"team": ["Al"]}, type="data")
    source.put("record", fields={"alt": "A cat"}, type="media")
    for key, fields in {"row": ROW, "bare": {}}.items():
        source.put(key, type="product")
        source.entries[key].fields.clear()
        source.entries[key].fields.update(fields)
    assert len(source.pulled().created) == 7
    any_site.core.media.upload(any_site.admin, Upload(name="notes.txt"), io.BytesIO(b"Notes"))
    return source


@pytest.fixture
def folder(far, tmp_path):
    made = Folder(far.site, tmp_path / "export")
    made.save()
    return made


def everything(site):
    with site.core.database.read() as uow:
        return list(uow.content.scan(Reach(SITE)))


def test_every_page_is_exported_and_importing_that_changes_nothing(far, folder, tmp_path):
    before = everything(far.site)
    assert sorted(folder.files) == ["bare.md", "marked.md", "post.md", "row.md", "ruled.md"]
    assert folder.files["post.md"].endswith("<p>Tea is free.</p>\n<p>So is\ncake.</p>\n")
    for each in folder, Folder(far.site, shutil.copytree(folder.path, tmp_path / "copy")):
        report = each.load("files")
        assert (report.unchanged, report.skipped, report.warnings, each.save().written) == (5, {}, [], [])
    assert everything(far.site) == before


def test_an_edit_of_an_export_changes_only_that(far, folder, tmp_path):
    copy = Folder(far.site, shutil.copytree(folder.path, tmp_path / "copy"))
    edits = {
        "post.md": ("Monday.</p>", "Friday.</p>\nNew"),
        "row.md": ("9.5", "8"),
        "ruled.md": ("---", "---\na: b"),
    }
    write_tree(copy.path, {name: copy.files[name].replace(*edit, 1) for name, edit in edits.items()})
    assert copy.load().updated == ["/post", "/row", "/ruled"]
    post = far.site.page("/post")
    assert post.fields["body"] == POST.replace("Monday.</p>", "Friday.</p>\r\nNew")
    assert (post.type, post.protected, post.published_version) == ("post", True, 1)
    assert far.site.page("/row").fields == ROW | {"price": 8}
    assert far.site.page("/ruled").fields == far.entries["ruled"].fields | {"a": "b"}


def test_a_deleted_file_does_not_delete_another_sources_page(far, folder):
    folder.load()
    (folder.path / "post.md").unlink()
    report = folder.load("files")
    assert (report.deleted, "(/post) came from another source" in report.warnings[0]) == ([], True)
    assert folder.save().written == ["post.md"]


def test_a_file_does_not_take_over_what_merely_has_its_path(far, tmp_path):
    before, paths = everything(far.site), ["/bare", "/post", "/data", "/record"]
    files = {f"{path[1:]}.md": "---\ntitle: Hours\n---\nAnother text." for path in paths}
    other = Folder(far.site, write_tree(tmp_path / "other", files))
    for _ in "before an export", "and after":
        with pytest.raises(Conflict) as refusal:
            other.load("files")
        assert [clash.path for clash in refusal.value.clashes if "rename" in clash.reason] == paths
        Folder(far.site, tmp_path / "backup").save()
    assert everything(far.site) == before


def test_a_page_whose_file_is_never_read_is_not_taken_for_deleted(site, tmp_path):
    for path in "/node_modules/a", "/b":
        site.add_page(path)
    folder = Folder(site, tmp_path / "export")
    folder.save()
    assert [folder.load().deleted, folder.load().deleted] == [[], []]


def test_a_file_and_a_folder_of_one_name_are_refused_before_anything_is_written(site, tmp_path):
    for path in "/a", "/a.md/b":
        site.add_page(path)
    with pytest.raises(Conflict):
        Folder(site, tmp_path / "export").save()
    assert not (tmp_path / "export").exists()
