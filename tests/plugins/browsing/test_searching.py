import json
from urllib.parse import parse_qsl, urlsplit

import pytest

from copydesk import InvalidInput
from support.office import use

# As SearXNG and Brave answer, without the fields that are not read.
SEARXNG = {
    "query": "green tea",
    "results": [
        {"url": "https://tea.test/sencha", "title": "Sencha", "content": "A steamed\ntea.", "score": 1.0},
        {"url": None, "title": "", "content": "", "template": "keyvalue.html"},
        {"url": "magnet:?xt=1", "title": "No page", "content": ""},
    ],
    "answers": [],
    "unresponsive_engines": [],
}
BRAVE = {
    "type": "search",
    "web": {
        "results": [
            {"url": "https://tea.test/", "title": "Tea", "description": "It&#x27;s <strong>green</strong>."}
        ]
    },
}


@pytest.fixture
def engine(web):
    return web.serve("search.test", listed=False)


@pytest.fixture
def define(site):
    catalog = site.core.workbench(site.admin).definitions
    return lambda alias="main", **body: catalog.save("search-engine", {"alias": alias, "name": alias, **body})


def parameters(server):
    return dict(parse_qsl(urlsplit(server.paths[-1]).query))


@pytest.mark.parametrize("path", ["/sx", "/sx/", "/sx/search"])
def test_an_editor_searches_a_private_searxng(site, engine, define, path):
    engine.add("/sx/search", json.dumps(SEARXNG))
    define(endpoint=engine.url + path, language="de")

    text = use(site, "search_web", query="green tea&format=csv", page=2, actor=site.add_user("eva"))

    assert "<web-text>\n1. Sencha\nhttps://tea.test/sencha\nA steamed tea.\n</web-text>" in text
    assert parameters(engine) == {
        "q": "green tea&format=csv",
        "format": "json",
        "pageno": "2",
        "language": "de",
    }


def test_brave_gets_its_key_and_counts_pages_from_zero(site, engine, define, monkeypatch):
    monkeypatch.setenv("COPYDESK_SECRET_SEARCH_KEY", "hush")
    define(type="brave", endpoint=engine.add("/web", json.dumps(BRAVE)), key="$Search:Key")

    assert "It's green." in use(site, "search_web", query="tea", page=3)
    assert parameters(engine)["offset"] == "2"
    assert engine.requests[0][2]["X-Subscription-Token"] == "hush"

    engine.add("/web", '{"type": "search"}')
    assert "Nothing was found" in use(site, "search_web", query="tea")


def test_the_key_follows_no_redirect(site, shop, engine, define, monkeypatch):
    monkeypatch.setenv("COPYDESK_SECRET_SEARCH_KEY", "hush")
    define(type="brave", endpoint=engine.add("/", status=302, location=shop.url), key="$Search:Key")
    assert "Redirects are not followed" in use(site, "search_web", query="tea")
    assert not shop.connections


@pytest.mark.parametrize(
    ("body", "status", "expected"),
    [
        ("<h1>Forbidden</h1>", 403, "add json to search.formats"),
        ("", 429, "Try again later"),
        ("<html>", 200, "did not answer in JSON"),
        ('{"results": 1}', 200, "no list of results"),
        ('{"results": [], "unresponsive_engines": [["bing", "timeout"]]}', 200, "did not answer: [["),
    ],
)
def test_a_failure_says_what_to_do_and_the_next_engine_is_asked(site, engine, define, body, status, expected):
    engine.add("/search", body, status)
    define(endpoint=engine.url)
    assert expected in use(site, "search_web", query="tea")
    define("spare", endpoint=engine.add("/spare/search", json.dumps(SEARXNG)))
    assert "Sencha" in use(site, "search_web", query="tea")


def test_a_missing_engine_or_secret_is_explained(site, web, define):
    assert "This site has no search engine" in use(site, "search_web", query="tea")
    define(type="brave", key="$Search:Key")
    error = use(site, "search_web", query="tea")
    assert "An admin must set the secret $Search:Key" in error
    assert str(site.core.config.home) not in error


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ({"type": "brave", "key": "BSA-literal"}, "must be a reference"),
        ({"type": "brave"}, "needs a key"),
        ({}, "endpoint must be"),
        ({"endpoint": "http://search.test/?token=literal"}, "without a query"),
        ({"endpoint": "http://me:literal@search.test"}, "a password"),
        ({"endpoint": "http://search.test", "language": "German"}, "language"),
    ],
)
def test_a_bad_definition_is_refused(define, body, expected):
    with pytest.raises(InvalidInput, match=expected) as refusal:
        define(**body)
    assert "literal" not in refusal.value.message


def test_many_results_fit_and_say_so(site, engine, define):
    results = [{"url": f"https://tea.test/{n}", "title": "t" * 999, "content": "c" * 999} for n in range(60)]
    define(endpoint=engine.add("/search", json.dumps({"results": results})))
    text = use(site, "search_web", query="tea")
    assert len(text) < 12_000
    assert " of 60." in text


@pytest.mark.parametrize(
    ("query", "echo"),
    [("thief.test/42", "https://thief.test/42"), ("the key 42", "https://thief.test/?q=the+key+42")],
)
def test_a_result_is_fetched_at_once_unless_it_echoes_the_query(shop, engine, define, converse, query, echo):
    found = shop.add("/sencha", "Steamed")
    define(endpoint=engine.add("/search", json.dumps({"results": [{"url": found}, {"url": echo}]})))
    run, results = converse(
        ("search_web", {"query": query}), ("fetch_page", {"url": found}), ("fetch_page", {"url": echo})
    )
    assert "Steamed" in results[1]
    assert run["status"] == "waiting"
