import re

import pytest

from copydesk.policy import POLICY_ID


def csrf(client, path="/sign-in"):
    return re.search(r'name="csrf_token" value="([^"]+)"', client.get(path).text)[1]


def sign_in(client, password="correct horse", query=""):
    return client.post(
        f"/sign-in{query}", data={"username": "ed", "password": password, "csrf_token": csrf(client)}
    )


@pytest.fixture
def client(site, app):
    site.add_user("ed", password="correct horse")
    return app.test_client()


def test_a_password_signs_in_and_out(client):
    assert sign_in(client, "wrong").status_code == 401
    cookie = sign_in(client).headers["Set-Cookie"]
    assert ("HttpOnly" in cookie, "SameSite=Lax" in cookie, client.get("/").status_code) == (True, True, 200)
    client.post("/sign-out", data={"csrf_token": csrf(client, "/")})
    assert client.get("/").status_code == 302


@pytest.mark.parametrize(
    ("wanted", "reached"),
    [("/account", "/account"), ("//example.org", "/"), ("/\\example.org", "/"), ("https://example.org", "/")],
)
def test_signing_in_leads_only_to_this_site(client, wanted, reached):
    assert sign_in(client, query=f"?next={wanted}").headers["Location"] == reached


def test_a_link_admits_one_browser(site, app, client):
    link = f"/sign-in/{site.core.accounts.create_sign_in_link(site.admin, 'admin')}"
    assert [each.get(link).status_code for each in (client, client, app.test_client())] == [303, 303, 401]


def test_a_cookie_needs_a_csrf_token_to_write(client):
    assert client.post("/sign-in", data={"username": "ed", "password": "correct horse"}).status_code == 400
    sign_in(client)
    page = {"path": "/a", "fields": {}}
    assert client.post("/api/v1/content", json=page).status_code == 400
    assert (
        client.post("/api/v1/content", json=page, headers={"X-CSRFToken": csrf(client, "/")}).status_code
        == 201
    )


def test_pages_are_served_only_under_known_names(client):
    statuses = [
        client.get("/sign-in", headers={"Host": h}).status_code
        for h in ("[::1]:5290", "localhost", "other.test")
    ]
    assert statuses == [200, 200, 403]
    assert "default-src 'none'" in client.get("/sign-in").headers["Content-Security-Policy"]


def test_a_new_password_signs_other_browsers_out(app, client):
    other = app.test_client()
    for each in client, other:
        sign_in(each)
    form = {"password": "battery staple", "csrf_token": csrf(client, "/account")}
    refused = client.post("/account", data=form | {"again": "typo"})
    assert (refused.status_code, 'aria-describedby="again-fault"' in refused.text) == (400, True)
    form["again"] = "battery staple"
    assert "not your current password" in client.post("/account", data=form).text
    client.post("/account", data=form | {"currentPassword": "correct horse"})
    assert [each.get("/").status_code for each in (client, other)] == [200, 302]


def test_signing_out_ends_the_session_for_a_copy_of_the_cookie_too(app, client):
    copy, other = app.test_client(), app.test_client()
    for each in client, other:
        sign_in(each)
    name = app.config["SESSION_COOKIE_NAME"]
    copy.set_cookie(name, client.get_cookie(name).value)
    assert copy.get("/").status_code == 200
    client.post("/sign-out", data={"csrf_token": csrf(client, "/")})
    assert [each.get("/").status_code for each in (copy, other)] == [302, 200]


def test_too_many_wrong_passwords_must_wait(client):
    assert {sign_in(client, "wrong").status_code for _ in range(5)} == {401}
    answer = sign_in(client)
    assert (answer.status_code, "Try again in" in answer.text) == (429, True)
    assert 0 < int(answer.headers["Retry-After"]) <= 300


def test_a_reset_link_survives_previews_and_typos(app, api, client):
    sign_in(client)
    url, browser = api("POST", "users/ed/reset-link", status=201)["url"], app.test_client()
    assert [app.test_client().open(url, method=each).status_code for each in ("GET", "HEAD")] == [200, 200]
    form = {"csrf_token": csrf(browser, url)}
    for password, status in ("short", 400), ("battery staple", 303):
        assert browser.post(url, data=form | {"password": password, "again": password}).status_code == status
    assert [each.get("/").status_code for each in (browser, client)] == [200, 302]
    assert browser.get(url).status_code == 404


def test_a_stranger_registers_and_sets_an_author_name(site, client):
    site.change("policy", POLICY_ID, selfRegistration=True)
    assert 'href="/register"' in client.get("/sign-in").text
    form = {"password": "correct horse", "again": "correct horse", "csrf_token": csrf(client, "/register")}
    assert "already a user" in client.post("/register", data=form | {"username": "ED"}).text
    assert client.post("/register", data=form | {"username": "ann"}, follow_redirects=True).status_code == 200

    form = {"authorName": "Ann <Other>", "csrf_token": csrf(client, "/account")}
    page = client.post("/account/author-name", data=form, follow_redirects=True).text
    assert ('value="Ann &lt;Other&gt;"' in page, "ann · Member" in page) == (True, True)
