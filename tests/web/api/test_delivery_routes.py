import io

import pytest

from copydesk.cancellation import Cancellation
from copydesk.media.service import Upload

CONTENT, FILES = "/api/v1/delivery/content", "/api/v1/delivery/files"
SVG = b"<svg xmlns='http://www.w3.org/2000/svg'><script>alert(1)</script></svg>"


@pytest.fixture
def stranger(site, app, api):
    page = site.add_page("/news/été 100%?", title="Summer", **{"title@de": "Sommer"})
    image = site.core.media.upload(site.admin, Upload(name="a #1.svg", under="/news"), io.BytesIO(SVG))
    site.core.publishing.publish(site.admin, [page.id, image.id])
    api("PUT", "policy", {"delivery": {"paths": ["/news"]}})
    return app.test_client()


PAGE = f"{CONTENT}/news/%C3%A9t%C3%A9%20100%25%3F"
FILE = f"{FILES}/news/a%20%231.svg"
EVERY_ROUTE = (CONTENT, PAGE, FILE)


def test_it_is_off_until_the_policy_allows_a_subtree(app, api, request):
    def codes():
        answers = [app.test_client().get(url) for url in (*EVERY_ROUTE, f"{CONTENT}?take=x")]
        return {(answer.status_code, answer.json["code"]) for answer in answers}

    assert codes() == {(404, "delivery_off")}
    stranger = request.getfixturevalue("stranger")
    api("PUT", "policy", {"currency": "EUR", "delivery": {"hiddenFields": ["title"]}})
    assert stranger.get(PAGE).json["fields"] == {"body": ""}
    assert api("PUT", "policy", {"delivery": {"paths": []}})["delivery"]["hiddenFields"] == ["title"]
    assert codes() == {(404, "delivery_off")}


def test_a_page_a_list_and_a_file(site, stranger):
    page = site.page("/news/été 100%?")
    assert stranger.get(f"{PAGE}?language=de_at").json == {
        "id": str(page.id),
        "path": page.path,
        "type": "page",
        "version": 1,
        "publishedAt": page.published_at.isoformat(),
        "languages": ["de"],
        "fields": {"body": "", "title": "Sommer"},
        "file": None,
    }
    media = stranger.get(f"{CONTENT}?type=media&under=/news&language=").json
    assert (media["total"], media["items"][0]["file"]) == (
        1,
        {"url": FILE, "mediaType": "image/svg+xml", "size": len(SVG)},
    )
    with stranger.get(FILE) as file:
        assert (file.data, file.headers["Content-Security-Policy"][:8]) == (SVG, "sandbox;")


def test_an_old_address_is_redirected_in_its_language(site, stranger):
    site.core.publishing.publish(site.admin, [site.edit("/news/été 100%?", aliases=["/summer/"]).id])
    site.core.links.catch_up(Cancellation())
    answer = stranger.get(f"{CONTENT}/summer?language=de")
    assert (answer.status_code, answer.location) == (301, f"{PAGE}?language=de")
    assert answer.headers["Cache-Control"] == "public, no-cache"


def test_hidden_and_missing_answer_alike(site, stranger):
    def answers():
        given = [stranger.get(f"{base}/news/next") for base in (CONTENT, FILES)]
        return [(answer.status_code, answer.data, list(answer.headers)) for answer in given]

    missing = answers()
    site.add_page("/news/next")
    assert (answers(), missing[0][0]) == (missing, 404)


def test_caches_may_keep_an_answer_until_it_changes(site, stranger):
    def statuses():
        return [
            stranger.head(url, headers={"If-None-Match": tag}, buffered=True).status_code for url, tag in tags
        ]

    first = [stranger.get(url, buffered=True).headers for url in EVERY_ROUTE]
    assert [h["Cache-Control"] for h in first] == ["public, no-cache"] * 2 + ["public, max-age=60"]
    tags = [(url, headers["ETag"]) for url, headers in zip(EVERY_ROUTE, first, strict=True)]
    page = site.edit("/news/été 100%?", title="Draft")
    assert statuses() == [304, 304, 304]
    site.core.publishing.publish(site.admin, [page.id])
    site.core.publishing.unpublish(site.admin, [site.page("/news/a #1.svg").id])
    assert statuses() == [200, 200, 404]


def test_who_asks_and_through_which_host_changes_nothing(site, app, stranger, client_for):
    site.add_user("ed", password="long enough")
    signed_in = app.test_client()
    assert signed_in.post("/api/v1/sign-in", json={"username": "ed", "password": "long enough"}).json["user"]

    def seen(client, url, **headers):
        answer = client.get(url, headers=headers, buffered=True)
        return answer.status_code, answer.data, {k: v for k, v in answer.headers if k != "Date"}

    for url in EVERY_ROUTE:
        plain = status, _, headers = seen(stranger, url)
        assert (status, headers["Vary"], "Set-Cookie" in headers) == (200, "Origin", False)
        assert seen(signed_in, url) == seen(client_for("admin"), url) == plain
        assert seen(stranger, url, Authorization="Bearer cd_wrong", Host="www.example.org") == plain


def test_scripts_may_read_from_the_allowed_origins(api, stranger):
    def allowed(origin, url=PAGE, method="GET"):
        answer = stranger.open(url, method=method, headers={"Origin": origin})
        assert "Access-Control-Allow-Credentials" not in answer.headers
        return answer.headers.get("Access-Control-Allow-Origin")

    ours = "https://www.example.org"
    assert allowed(ours) is None
    api("PUT", "policy", {"delivery": {"origins": [ours]}})
    assert allowed(ours) == allowed(ours, f"{CONTENT}/missing") == allowed(ours, method="OPTIONS") == ours
    assert allowed(f"{ours}.example.com") is allowed(ours, "/api/v1/content") is None
    api("PUT", "policy", {"delivery": {"origins": ["*"]}})
    assert allowed("https://example.com") == "*"


def test_bad_requests_are_refused_plainly(stranger):
    queries = ["take=101", "skip=-1", "language=german", "under=/../a", "under=%00", "type=%00"]
    paths = ["/news/.git", "/%00", "/" + "a/" * 300]
    for url in [f"{CONTENT}?{query}" for query in queries] + [CONTENT + path for path in paths]:
        assert stranger.get(url).status_code == 400, url
    assert {stranger.open(PAGE, method=method).status_code for method in ("POST", "PUT", "DELETE")} == {405}


def test_openapi_says_that_no_token_is_needed(api):
    paths = api("GET", "openapi.json")["paths"]
    described = [item["get"] for path, item in paths.items() if "/delivery/" in path]
    assert [(each["security"], {"200", "304"} <= each["responses"].keys()) for each in described] == [
        ([], True)
    ] * 3
