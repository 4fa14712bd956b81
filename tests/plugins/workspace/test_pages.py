"""The pages at /apps/files."""

import io

import pytest
from playwright.sync_api import expect

from plugins.workspace.samples import word_file
from support.browser import button, link, serious_faults
from support.site import write_tree

MARKUP = '<img src=x onerror="alert(1)">'


def upload(name, data):
    return {"name": name, "mimeType": "application/octet-stream", "buffer": data}


def test_files_are_uploaded_searched_read_and_downloaded(visit):
    page = visit("/")
    link(page.get_by_label("Main"), "Files").click()
    button(page, "Upload").click()
    hours = word_file("# Hours", f"The café opens at nine. {MARKUP}")
    chosen = [upload("hours.docx", hours), upload("bad.pdf", b"%PDF-cut"), upload("a|b.txt", b"x")]
    page.get_by_label("Files to upload").set_input_files(chosen)
    page.get_by_label("Into the folder").fill("documents/2030")
    assert serious_faults(page) == []
    page.get_by_label("Into the folder").press("Enter")
    expect(page.locator("#notices")).to_contain_text("Uploaded 2 files.")
    expect(page.locator("#notices")).to_contain_text("a|b.txt: A file's name cannot hold '|'")
    assert serious_faults(page) == []

    link(page.get_by_label("Breadcrumb"), "documents").click()
    page.get_by_label("Search files").fill("When does the cafe open?")
    button(page, "Search here").click()
    expect(page.locator("mark")).to_have_text(["café", "opens"])
    expect(page.get_by_text("1 file could not be searched")).to_be_visible()
    assert serious_faults(page) == []

    link(page, "hours.docx").click()
    expect(page.get_by_role("heading", name="Hours", exact=True)).to_be_visible()
    expect(page.locator("#shown")).to_contain_text(MARKUP)
    with page.expect_download() as download:
        link(page, "Download").click()
    assert download.value.path().read_bytes() == hours


def test_a_version_is_compared_and_restored_and_a_deleted_file_comes_back(visit, workspace):
    workspace.write("a.txt", b"We open at nine.", "First")
    workspace.write("a.txt", b"We open at ten.", "Second")
    page = visit("/apps/files/file?path=a.txt", color_scheme="dark", viewport={"width": 380, "height": 800})
    link(page, "Second").click()
    expect(page.locator("del")).to_have_text("nine")
    assert serious_faults(page) == []
    assert page.evaluate("document.documentElement.scrollWidth") <= 380
    link(page, "First").click()
    link(page, "Changes since").click()
    expect(page.locator("ins")).to_have_text("ten")
    button(page, "Restore this version").click()

    button(page, "Rename").click()
    page.get_by_label("New path").fill("notes/b.txt")
    button(page, "Save").click()
    button(page, "Delete").click()
    link(page, "Deleted").click()
    expect(page.locator("main li")).to_have_count(1)
    assert serious_faults(page) == []
    button(page, "Restore").click()
    expect(page.locator("#shown")).to_have_text("We open at nine.")


def test_forgetting_asks_first_and_leaves_no_word_of_a_deleted_file(visit, workspace, disk, client):
    workspace.write("kept.txt", b"kept")
    workspace.write("gone.docx", word_file(*["A walrus. " * 100] * 20))
    assert "<mark>walrus" in client.get("/apps/files/?q=walrus").text
    assert "walrus" in client.get("/apps/files/file?path=gone.docx").text
    workspace.delete("gone.docx")
    page, asked = visit("/apps/files/deleted"), []
    page.on("dialog", lambda dialog: asked.append(dialog.message))
    button(page, "Forget old versions").click()
    expect(link(page, "kept.txt").first).to_be_visible()
    assert "never be restored" in asked[0]
    assert workspace.versions() == []
    assert not [file for file in disk.parent.rglob("*") if file.is_file() and b"walrus" in file.read_bytes()]


@pytest.mark.parametrize(
    ("query", "shown"),
    [
        ("file?path=a.csv", '<td dir="auto">&lt;b&gt;;x</td>'),
        ("file?path=a.html", "&lt;h1&gt;Hi"),
        ("file?path=a.png", '<img src="/apps/files/file?path=a.png&amp;download=1'),
        ("file?path=a.bin", "This cannot be shown"),
        ("file?path=empty.txt", "The file is empty."),
        ("file?path=long.txt&page=99", "Page 2 of 2"),
        ("?q=*.csv", "1 file by name"),
        ("?q=図書", "の<mark>図</mark><mark>書</mark>館"),
        ("?q=%3F%3F", "Nothing found"),
        ("?folder=a.csv", "a.csv"),
    ],
    ids=range(10),
)
def test_each_kind_of_file_and_search_is_shown(client, disk, query, shown):
    files = {"a.csv": 'a;b\n1;"<b>;x"', "a.html": "<h1>Hi", "a.png": b"\x89PNG", "a.bin": bytes(range(256))}
    write_tree(disk, files | {"empty.txt": "", "long.txt": "line\n" * 3000, "ja.txt": "東京の図書館"})
    assert shown in client.get(f"/apps/files/{query}", follow_redirects=True).text


def test_long_versions_are_compared_by_lines(client, workspace):
    long = "".join(f"row {n}\n" for n in range(20_000))
    workspace.write("a.txt", long.encode())
    workspace.write("a.txt", long.replace("row 777\n", "<new>\n").encode())
    html = client.get(f"/apps/files/file?path=a.txt&version={workspace.versions()[0].id}").text
    assert "<del>-row 777</del>\n<ins>+&lt;new&gt;</ins>" in html


@pytest.mark.parametrize("query", ["file?path=b", "file?path=a&version=abcdef", "?folder=b", "file"])
def test_what_is_not_there_is_404(client, workspace, query):
    workspace.write("a", b"x")
    assert client.get(f"/apps/files/{query}").status_code == 404


def test_an_upload_may_be_larger_than_other_requests(client, workspace):
    client.post("/apps/files/upload", data={"files": (io.BytesIO(bytes(33_000_000)), "big.bin")})
    assert workspace.find("big.bin").size == 33_000_000


def test_a_viewer_is_offered_and_allowed_no_change(site, client_for):
    site.add_user("vi", "viewer")
    viewer = client_for("vi")
    assert 'data-opens="upload"' not in viewer.get("/apps/files/").text
    assert viewer.post("/apps/files/upload", data={"files": (io.BytesIO(b"x"), "a")}).status_code == 403
    assert viewer.post("/apps/files/forget").status_code == 403
