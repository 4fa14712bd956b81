import io
import zipfile

import pytest

from copydesk_web.backoffice import unpacking
from support.browser import form_data

PAGE = "---\r\ntitle:   Hours\r\n---\r\nOne.\r\n\r\nTwo.\r\n\r\nThree.\r\n"


def zipped(files, **options):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", **options) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return {"site.zip": packed.getvalue()}


@pytest.fixture
def upload(client_for):
    def send(files, **more):
        sent = [
            (io.BytesIO(data if isinstance(data, bytes) else data.encode()), name)
            for name, data in files.items()
        ]
        return client_for("admin").post("/content/import", data={"files": sent, **more})

    return send


@pytest.mark.parametrize("pack", [zipped, dict])
def test_a_zip_or_a_folder_comes_in_with_its_images_and_goes_out_unchanged(site, upload, client_for, pack):
    answer = upload(pack({"site/café/hours.md": PAGE, "site/map.png": "x", "__MACOSX/site/._a.md": "x"}))
    assert "Imported 1 new page" in answer.text
    assert list(site.pages()) == ["/café/hours", "/map.png"]
    with zipfile.ZipFile(io.BytesIO(client_for("admin").post("/content/export").data)) as archive:
        assert {name: archive.read(name).decode() for name in archive.namelist()} == {
            "content/café/hours.md": PAGE
        }
    with site.core.database.read() as uow:
        assert not uow.folders.known()


def test_a_later_upload_merges_and_deletes_nothing(site, upload):
    upload({"a.md": PAGE, "b.md": "B"})
    site.edit("/a", title="Open")
    upload({"a.md": PAGE.replace("Three", "Four")})
    assert (site.page("/a").title, "Four" in site.page("/a").fields["body"], "/b" in site.pages()) == (
        "Open",
        True,
        True,
    )


def test_a_clash_is_shown_until_a_side_is_chosen(site, upload):
    upload({"a.md": PAGE})
    site.edit("/a", title="Open")
    answer = upload({"a.md": PAGE.replace("Hours", "Shut")})
    assert (answer.status_code, "/a (title)" in answer.text, site.page("/a").title) == (409, True, "Open")
    upload({"a.md": PAGE.replace("Hours", "Shut")}, prefer="files")
    assert site.page("/a").title == "Shut"


def test_the_same_table_again_updates_its_rows(site, upload):
    upload({"tools.csv": "id,title\n1,Saw\n"})
    upload({"tools.csv": "id,title\n1,Axe\n"})
    assert [fields["title"] for fields in site.pages().values()] == ["Axe"]


@pytest.mark.parametrize(
    ("files", "fault"),
    [
        ({}, "Choose files"),
        ({"a.zip": "not a zip"}, "The zip is damaged"),
        (zipped({"a.md": "A"}, compression=zipfile.ZIP_BZIP2), "unusual way"),
        (zipped({"a.md": " " * 2000}, compression=zipfile.ZIP_DEFLATED), "Unpacked, an upload may have"),
        (zipped({"../a.md": "A", "b/../../c.md": "C"}), "The upload holds no readable page"),
        (zipped({"a.md": "A", "a.md/b.md": "B"}), "cannot be a file"),
    ],
    ids=["nothing", "damaged", "bzip2", "large", "outside", "file as folder"],
)
def test_a_bad_upload_is_refused_with_its_reason(site, upload, monkeypatch, files, fault):
    monkeypatch.setattr(unpacking, "MAX_BYTES", 1000)
    answer = upload(files)
    assert (answer.status_code, fault in answer.text, site.pages()) == (400, True, {})


def test_several_tables_come_in_together(site, upload):
    answer = upload({"tools.csv": "id,title\n1,Saw\n", "empty.csv": "", "toys.csv": "id,title\n2,Top\n"})
    assert (answer.status_code, "empty.csv: Nothing was imported" in answer.text) == (400, True)
    assert sorted(fields["title"] for fields in site.pages().values()) == ["Saw", "Top"]


def test_a_tables_key_can_be_named(site, upload):
    table = {"tools.csv": "kind,maker,colour\nhand,Ash,red\nhand,Elm,blue\n"}
    assert "could be the key" in upload(table).text
    assert "Imported 2 new pages" in upload(table, key="maker").text


def test_uploads_under_other_paths_stay_apart(site, upload):
    for under, title in ("/a", "Saw"), ("b/", "Top"):
        upload({"export.csv": f"id,title\n{title},{title}\n"}, under=under)
        upload({"hours.md": PAGE}, under=under)
    assert sorted(path[:3] for path in site.pages()) == ["/a/", "/a/", "/b/", "/b/"]
    assert upload({"hours.md": PAGE}, under="/../x").status_code == 400


def test_an_upload_names_what_it_left_out_and_gives_no_false_warning(upload):
    upload({"a.md": PAGE})
    html = upload({"b.md": "B", "map.png": "x", "tools.csv": "id\n1\n"}).text
    assert ("1 file left out" in html, "<li>tools.csv" in html, "another folder" in html) == (
        True,
        True,
        False,
    )


def test_an_export_differs_only_where_the_editor_was_used(site, upload, client_for):
    page = (
        "---\r\n# Note\r\ntitle:   'Hours'\r\ndate: 2024-02-29\r\ntags: [a,   b]\r\n---\r\n\r\nOne.  \r\nTwo."
    )
    upload({"a.md": page})
    admin, address = client_for("admin"), f"/content/{site.page('/a').id}"
    for name, old, new in ("body", "Two", "2"), ("title", "Hours", "Times"), ("date", "02-29", "03-01"):
        data = form_data(admin.get(address).text, "page-form")
        admin.post(address, data=data | {f"field:{name}": data[f"field:{name}"][0].replace(old, new)})
        page = page.replace(old, new)
        with zipfile.ZipFile(io.BytesIO(admin.post("/content/export").data)) as archive:
            assert archive.read("content/a.md").decode() == page
