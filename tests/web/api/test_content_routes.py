import pytest

from copydesk.media import blobs
from support.sources import Elsewhere

SVG = b'<svg xmlns="http://www.w3.org/2000/svg"><script>alert(1)</script></svg>'


def test_a_typed_page_is_published_binned_and_restored(api):
    api(
        "POST",
        "content-types",
        {"alias": "news", "name": "News", "fields": [{"name": "on", "type": "date"}]},
        201,
    )
    assert (
        "takes a date"
        in api("POST", "content", {"path": "/a", "type": "news", "fields": {"on": "soon"}}, 400)["detail"]
    )
    page = api("POST", "content", {"path": "/a", "type": "news", "fields": {"on": "2026-03-01"}}, 201)
    url = f"content/{page['id']}"
    later = api("POST", f"{url}/publish", {"at": "2900-01-01T09:00:00"})
    assert (later["status"], later["scheduledAt"]) == ("scheduled", "2900-01-01T09:00:00+00:00")
    api("POST", f"{url}/publish", {"at": "9999-12-31T23:59:59-12:00"}, 400)
    assert api("POST", f"{url}/publish")["publishedVersion"] == 1
    assert api("POST", f"{url}/unpublish")["status"] == "draft"
    api("DELETE", f"{url}?version=7", status=409)
    api("DELETE", url)
    assert [each["path"] for each in api("GET", "bin")["items"]] == ["/a"]
    assert api("POST", f"bin/{page['id']}/restore", {"path": "/b"})["path"] == "/b"
    assert api("PATCH", url, {"version": 3, "fields": {}, "type": "page"})["type"] == "page"
    api("DELETE", url)
    api("DELETE", f"bin/{page['id']}", status=204)
    assert api("GET", "bin")["total"] == 0


@pytest.mark.parametrize(
    ("name", "path", "disposition"),
    [
        ("C:\\Photos\\Café.SVG", "/media/Café.SVG", "inline"),
        ("../../page.html", "/media/page.html", "attachment"),
        ('.a"b;.png.exe', '/media/a"b;.png.exe', "attachment"),
    ],
)
def test_an_upload_comes_back_whole_and_sandboxed(client_for, name, path, disposition):
    client = client_for("admin")
    item = client.post("/api/v1/media", query_string={"name": name, "alt": "A café"}, data=SVG).json
    assert (item["path"], item["type"], item["fields"]["alt"], item["file"]["size"]) == (
        path,
        "media",
        "A café",
        len(SVG),
    )
    with client.get(f"/api/v1/content/{item['id']}/file") as answer:
        assert (answer.data, answer.headers["Content-Disposition"].split(";")[0]) == (SVG, disposition)
        assert answer.headers["Content-Security-Policy"].startswith("sandbox;")


def test_what_curl_sends_by_default_is_a_file_too(client_for):
    form = "application/x-www-form-urlencoded"
    assert (
        client_for("admin")
        .post("/api/v1/media?name=a.txt", data=b"a=b", content_type=form)
        .json["file"]["size"]
        == 3
    )


def test_a_wrong_upload_says_why_and_leaves_no_file(site, client_for, monkeypatch):
    client = client_for("admin")
    monkeypatch.setattr(blobs, "MAX_FILE_BYTES", 10)
    for why, request in {
        "is empty": {"data": b""},
        "may have": {"data": b"x" * 11},
        "not as a form": {"data": {"a": "b"}, "content_type": "multipart/form-data"},
    }.items():
        assert why in client.post("/api/v1/media?name=a.txt", **request).json["detail"]
    assert (site.pages(), list((site.core.config.home / "files").iterdir())) == ({}, [])


def test_a_private_upload_is_its_owners_alone(site, client_for):
    site.add_user("me", "member")
    member = client_for("me")
    assert member.post("/api/v1/media?name=cv.txt", data=b"Me").status_code == 403
    item = member.post("/api/v1/media?name=cv.txt&space=private", data=b"Me").json
    url = f"/api/v1/content/{item['id']}/file"
    with member.get(url) as own:
        assert (own.data, client_for("admin").get(url).status_code) == (b"Me", 404)


def test_a_source_is_pulled_and_pushed_with_its_conflicts_in_the_report(site, api):
    far = Elsewhere(site, pushAtOnce=False)
    far.put("a", body="One")
    assert (
        "url"
        in next(t for t in api("GET", "source-types") if t["id"] == "far")["settingsSchema"]["properties"]
    )
    assert "Pull first" in api("POST", "sources/far/push")["error"]
    assert api("POST", "sources/far/pull")["created"] == ["/a"]
    site.edit("/a", body="Ours")
    far.put("a", body="Theirs")
    assert api("POST", "sources/far/push")["conflicts"][0]["field"] == "body"
    assert api("GET", "sources/far/status")["unsent"] == 1
    assert api("POST", "sources/far/push", {"prefer": "copydesk"})["updated"] == ["/a"]
    assert (api("GET", "sources/far/status")["unsent"], far.bodies()) == (0, {"/a": "Ours"})
