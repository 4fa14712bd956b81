"""The routes at /api/workspace."""

import io

import pytest

from copydesk.accounts.token import NewToken

FILE = "/api/workspace/file?path=a/b é.html"


def test_a_file_is_uploaded_listed_deleted_and_restored(client):
    for body in b"one", b"two=2":  # As `curl --data-binary` labels it.
        put = client.put(FILE, data=body, content_type="application/x-www-form-urlencoded")
    assert (put.json["path"], put.json["size"]) == ("a/b é.html", 5)
    assert client.get("/api/workspace/files?path=a").json == {"total": 1, "items": [put.json]}
    assert client.delete(FILE).status_code == 204
    assert client.get(FILE).status_code == 404

    versions = client.get("/api/workspace/versions?path=a&skip=2").json
    first = versions["items"][0]["id"]
    assert versions["total"] == 3
    assert client.get(f"{FILE}&version={first}").data == b"one"
    client.post("/api/workspace/restore?path=a/b é.html")
    assert client.get(FILE).data == b"two=2"
    client.post(f"/api/workspace/restore?path=a/b é.html&version={first}")
    assert client.get(FILE).data == b"one"


def test_a_download_is_a_sandboxed_attachment(client):
    client.put(FILE, data=b"<script>alert(1)</script>")
    answer = client.get(FILE)
    assert answer.mimetype == "application/octet-stream"
    assert answer.headers["Content-Disposition"].startswith("attachment")
    assert answer.headers["Content-Security-Policy"].startswith("sandbox;")


def test_a_name_from_the_disk_cannot_break_a_header(client, workspace, disk):
    workspace.write("a", b"")
    (disk / "a\nb.txt").write_text("x")
    answer = client.get("/api/workspace/file?path=a%0Ab.txt")
    assert answer.headers["Content-Disposition"] == 'attachment; filename="a b.txt"'


@pytest.mark.parametrize("query", ["", "path=", "path=../a", "path=.git/config", "path=a%00b"])
def test_a_bad_path_is_400(client, query):
    assert client.put(f"/api/workspace/file?{query}", data=b"x").status_code == 400
    assert client.get(f"/api/workspace/file?{query}").status_code in (400, 404)


def test_a_form_or_too_much_is_refused(client, workspace):
    assert client.put(FILE, data={"file": (io.BytesIO(b"x"), "a.txt")}).status_code == 400
    assert client.put(FILE, data=bytes(50_000_002)).status_code == 413
    assert workspace.files() == []


def test_files_are_their_users_own_and_viewers_do_not_write(site, client_for):
    site.add_user("ed")
    site.add_user("vi", "viewer")
    assert client_for("ed").put(FILE, data=b"x").status_code == 200
    assert client_for("admin").get(FILE).status_code == 404
    assert client_for("vi").put(FILE, data=b"x").status_code == 403


@pytest.mark.parametrize(("scope", "status"), [("chat", 403), ("content", 200)])
def test_a_narrowed_token_needs_the_scope_content(site, app, scope, status):
    token = site.core.accounts.tokens.create(site.admin, NewToken(scopes=[scope])).secret
    answer = app.test_client().get("/api/workspace/files", headers={"Authorization": f"Bearer {token}"})
    assert answer.status_code == status
