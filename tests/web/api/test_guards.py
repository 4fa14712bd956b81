"""Walks every route, so that a new one cannot be left open."""

import re
from uuid import uuid4

import pytest

OPEN = {"static", "health", "account.sign_in", "account.follow_link"}
OPEN |= {"account.register", "account.reset", "sessions.register", "sessions.sign_in"}
READ_ONLY_POSTS = ("/cancel", "/sign-out", "/account")
OWN_ACCOUNT = re.compile(r"/api/v1/(me|me/password|tokens|tokens/.+)|/account/author-name")


def requests(app, key="assistant"):
    for rule in app.url_map.iter_rules():
        url = re.sub(r"<\w+>", key, re.sub(r"<uuid:\w+>", str(uuid4()), rule.rule))
        if rule.endpoint not in OPEN:
            yield from ((method, url) for method in sorted(rule.methods - {"HEAD", "OPTIONS"}))


def test_every_route_refuses_a_stranger(app):
    for headers in {}, {"Authorization": "Bearer cd_wrong"}:
        for method, url in requests(app):
            answer = app.test_client().open(url, method=method, headers=headers)
            if "/api/" in url:
                assert (answer.status_code, answer.mimetype) == (401, "application/problem+json"), url
            else:
                assert answer.headers["Location"].startswith("/sign-in"), url
    assert app.test_client().get("/health").json == {"status": "ok"}


def test_a_viewer_can_change_nothing(site, app, client_for):
    site.add_user("vi", "viewer")
    fits_all = {
        "alias": "a", "name": "a", "username": "a", "role": "admin", "path": "/a", "fields": {}, "version": 1,
        "agent": "assistant", "answer": "a", "leftOut": True,
    }  # fmt: skip
    client = client_for("vi")
    for method, url in requests(app):
        if method != "GET" and not url.endswith(READ_ONLY_POSTS) and not OWN_ACCOUNT.fullmatch(url):
            assert client.open(url, method=method, json=fits_all).status_code == 403, (method, url)


@pytest.mark.parametrize(
    "body",
    [
        b"{",
        b"[1]",
        b"\xff",
        b"[" * 100_000,
        b'{"alias": {}, "agent": "\\ud800", "path": "\\u0000", "config": 1}',
    ],
)
def test_no_body_or_query_gets_a_server_error(app, client_for, body):
    client = client_for("admin")
    for method, url in requests(app, "%00é"):
        for query in (
            "",
            "?skip=99999999999999999999&take=x&page=-1",
            "?filter=%00&path=%00&under=..&q=%00&surfaceId=%00",
        ):
            assert client.open(url + query, method=method, data=body).status_code < 500, (method, url, query)


def test_a_wrong_body_names_each_fields_fault(api):
    problem = api("POST", "runs", {"concurrency": 0, "each": "all"}, 400)
    assert (problem["status"], sorted(problem["errors"])) == (400, ["agent", "concurrency", "each"])


def test_an_oversized_body_is_refused(client_for):
    assert client_for("admin").post("/api/v1/runs", data=b" " * 32_000_001).status_code == 413


def test_openapi_describes_every_route(app, api):
    document = api("GET", "openapi.json")
    described = {
        (method.upper(), path)
        for path, item in document["paths"].items()
        for method in item
        if method != "parameters"
    }
    served = {
        (method, re.sub(r"<(?:\w+:)?(\w+)>", r"{\1}", rule.rule))
        for rule in app.url_map.iter_rules()
        for method in rule.methods - {"HEAD", "OPTIONS"}
        if rule.rule.startswith("/api/v1") and rule.endpoint != "openapi"
    }
    assert described == served
    config = document["components"]["schemas"]["AgentDefinition"]["properties"]["config"]
    assert [choice["properties"]["$type"]["const"] for choice in config["anyOf"]] == [
        "standard",
        "orchestrated",
    ]
    for kind, name in re.findall(r"#/components/(\w+)/(\w+)", str(document)):
        assert name in document["components"][kind]
