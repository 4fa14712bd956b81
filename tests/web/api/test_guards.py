"""Walks every route, so that a new one cannot be left open."""

import io
import re
from unittest.mock import ANY
from uuid import uuid4

import pytest

from copydesk.accounts.token import NewToken
from copydesk.media.service import Upload

OPEN = {"static", "health", "liveness", "ready", "account.sign_in", "account.follow_link"}
OPEN |= {"account.register", "account.reset", "sessions.register", "sessions.sign_in"}
OPEN |= {"single_sign_on.begin", "single_sign_on.finish"}
OPEN |= {"delivery.listing", "delivery.page", "delivery.file"}

KINDS = "(agents|connections|content-types|contexts|guardrails|profiles|prompts|search-engines"
KINDS += "|team-prompts|tests)"
RUNNING = "POST /(runs|runs/estimate|agents/<key>/(run|stream|stream-agui)|prompts/<key>/execute)"
# Each route, without its base, and who is just short of the right to it. The first line that fits counts.
SHORT_OF = {
    RUNNING: "viewer no-run",
    r"PUT /me/profile": "viewer no-run",
    r"\w+ /runs/<uuid:run_id>.*": "editor",
    r"POST /content/<uuid:item_id>/(un)?publish": "viewer elsewhere no-publish",
    r"(POST|PATCH|DELETE) /(content|bin|media)(/.*)?": "viewer elsewhere",
    r"POST /search/retry": "viewer",
    r"POST /search/rebuild": "editor",
    r"(POST|PATCH) /change-sets/.*": "viewer no-apply elsewhere",
    r"GET /(content|change-sets|links/from|links/to)/.*": "elsewhere member",
    rf"(POST|PUT|DELETE) /({KINDS}|settings|policy|versions|tokens/).*": "editor",
    r"\w+ /(users|groups|audit-logs|deploy|policy|guardrails|test|source|webhooks|mcp-servers).*": "editor",
    r"GET /connections/<key>(/models)?": "editor",
    r"GET /connections.*": "viewer",
    r"GET /(content-types|search-engines|team-prompts).*": "member",
    r"GET /((agents|profiles)/<key>(?!/exists)|contexts|prompts|settings|versions/).*": "member",
}
# These show everyone their own share, or nothing that is private.
FOR_ANY_USER = (
    r"GET /(bin|search|search/status|search/failures|links/broken)",
    r"GET /(runs|content|change-sets|analytics/.*|(agents|profiles)(/<key>/exists)?)",
    r"GET /(agents/(surfaces|workflows|profile/.*)|tools|tools/scopes|guardrail-evaluators)",
    r"GET /openapi.json",
    r"\w+ /memories.*",
    r"\w+ /(me|me/password|me/profiles|tokens|sign-out)",
)
# What a scope reaches outside /api/v1.
REACHED_BESIDE = {
    "chat": ("/v1/", "/api/teams", "/api/schedules", "/OfficeManager"),
    "content": ("/api/books", "/api/workspace", "/api/mail"),
    "review": "/api/teams/runs/",
    "metrics": "/metrics",
}
FITS_ALL = {
    "alias": "a", "name": "a", "username": "a", "role": "admin", "path": "/hr/new", "fields": {},
    "version": 1, "agent": "assistant", "prompt": "Hi", "answer": "a", "leftOut": True,
    "propertyAlias": "title", "messages": [{"role": "user", "content": "Hi"}], "authorName": "A",
    "password": "long enough", "profile": None, "text": "Hi", "subject": "a",
}  # fmt: skip


def routes(app):
    for rule in app.url_map.iter_rules():
        if rule.endpoint not in OPEN and not rule.websocket:  # A socket's guards are tested with a client.
            yield from ((method, rule.rule) for method in sorted(rule.methods - {"HEAD", "OPTIONS"}))


def filled(rule, key="assistant", **ids):
    url = re.sub(r"<uuid:(\w+)>", lambda slot: str(ids.get(slot[1], uuid4())), rule)
    url = url.replace("<kind>", "agent").replace("/media", "/media?name=a.png&under=/hr")
    return re.sub(r"<\w+>", key, re.sub(r"<int:\w+>", "1", url))


def requests(app, key="assistant"):
    return [(method, filled(rule, key)) for method, rule in routes(app)]


def test_every_route_refuses_a_stranger(app):
    for headers in {}, {"Authorization": "Bearer cd_wrong"}:
        for method, url in requests(app):
            answer = app.test_client().open(url, method=method, headers=headers)
            if "/api/" in url or url == "/metrics":
                assert (answer.status_code, answer.mimetype) == (401, "application/problem+json"), url
            elif url == "/mcp":
                assert (answer.status_code, answer.json["jsonrpc"]) == (401, "2.0")
            elif url.startswith("/v1/"):
                assert (answer.status_code, answer.json["error"]["type"]) == (401, "authentication_error"), (
                    url
                )
            else:
                assert answer.headers["Location"].startswith("/sign-in"), url
    assert app.test_client().get("/health").json == {"status": "ok", "timestamp": ANY}


@pytest.fixture
def things(site):
    """One of everything, made by the admin and called `it`, so that no refusal is for want of a target."""
    page = site.core.media.upload(site.admin, Upload(name="pay", under="/hr"), io.BytesIO(b"Pay"))
    staged = site.stage(lambda content: content.set_field("/hr/pay", "title", "Wages"))
    connection = site.define("connection", "it", providerId="scripted")
    site.define(
        "profile", "it", capability="Chat", connectionId=connection, model={"providerId": "s", "modelId": "m"}
    )
    site.define("prompt", "it", instructions="Go.", scope={"allowRules": [{}]})
    for kind in "agent", "context", "guardrail", "content-type":
        site.define(kind, "it")
    site.add_user("it", content_roots=["/"])
    return {
        "item_id": page.id,
        "set_id": staged,
        "change_id": site.changes(staged)[0].id,
        "run_id": site.sets.get(site.admin, staged).run_id,
        "token_id": site.core.accounts.tokens.create(site.admin, NewToken()).id,
    }


def test_every_route_refuses_a_user_without_the_right(site, app, client_for, things):
    for role in "viewer", "editor", "member":
        site.add_user(role, role)
    site.add_user("no-run", denied_rights=["run"])
    site.add_user("no-apply", denied_rights=["apply"])
    site.add_user("no-publish", denied_rights=["publish"])
    site.add_user("elsewhere", content_roots=["/news"])
    clients = {name: client_for(name) for name in {"admin", *" ".join(SHORT_OF.values()).split()}}
    changes_before = len(site.audited("change"))
    for method, rule in (route for route in routes(app) if "/api/v1" in route[1]):
        route, url = f"{method} {re.sub('.*/api/v1', '', rule)}", filled(rule, "it", **things)
        names = next((names for pattern, names in SHORT_OF.items() if re.fullmatch(pattern, route)), "")
        assert names or any(re.fullmatch(pattern, route) for pattern in FOR_ANY_USER), f"Who may {route}?"
        for name in names.split():
            status = clients[name].open(url, method=method, json=FITS_ALL).status_code
            assert status in (403, 404), (name, route, status)
            if status == 404 and method == "GET":
                with clients["admin"].get(url) as found:
                    assert found.status_code != 404, f"{route} was refused only because it does not exist"
    assert (len(site.audited("change")), site.model.requests) == (changes_before, [])


def test_no_list_shows_a_member_anything_of_the_site(site, app, client_for, things):
    site.add_user("member", "member")
    lists = [rule for method, rule in routes(app) if method == "GET" and "<" not in rule]

    def telling(client):
        return {rule for rule in lists if re.search('/hr/pay|Wages|"it"', client.get(f"{rule}?q=pay").text)}

    assert {"/api/v1/search", "/api/v1/agents", "/api/v1/users"} < telling(client_for("admin"))
    assert telling(client_for("member")) == set()


@pytest.mark.parametrize(
    ("scope", "reaches"),
    [
        (
            "chat",
            rf"GET /({KINDS}|settings|tools|guardrail-ev|analytics|me/profiles).*|\w+ /runs/?.*|{RUNNING}"
            r"|\w+ /memories.*",
        ),
        ("content", r"\w+ /(content(?!-)|search|bin|media|links).*"),
        ("review", r"\w+ /change-sets.*|GET /runs.*|POST /runs/<uuid:run_id>/(cancel|answer)"),
        ("deploy", rf"GET /({KINDS}|settings|tools|guardrail-ev|versions).*|\w+ /deploy/.*"),
        ("metrics", "nothing"),
    ],
    ids=["chat", "content", "review", "deploy", "metrics"],
)
def test_a_narrowed_token_of_an_admin_reaches_only_its_routes(site, app, things, scope, reaches):
    secret = site.core.accounts.tokens.create(site.admin, NewToken(scopes=[scope])).secret
    for method, rule in routes(app):
        route = f"{method} {re.sub('.*/api/v1', '', rule)}"
        if rule == "/mcp" and scope in ("chat", "content"):
            continue  # Each of its tools has a scope of its own.
        if rule.startswith(REACHED_BESIDE.get(scope, ())):
            continue
        if "/api/v1" not in rule or not re.fullmatch(rf"{reaches}|GET /(me|openapi.json)", route):
            answer = app.test_client().open(
                filled(rule, "it", **things),
                method=method,
                json=FITS_ALL | {"username": "admin"},
                headers={"Authorization": f"Bearer {secret}"},
            )
            assert answer.status_code == 403, route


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
            status = client.open(url + query, method=method, data=body).status_code
            lacks_plugin = status == 501 and url.startswith(("/v1/audio/", "/v1/voice/", "/v1/sip/"))
            assert status < 500 or lacks_plugin, (method, url, query)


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
        if rule.rule.startswith("/api/") and rule.endpoint != "openapi"
    }
    assert described == served
    config = document["components"]["schemas"]["AgentDefinition"]["properties"]["config"]
    assert [choice["properties"]["$type"]["const"] for choice in config["anyOf"]] == [
        "standard",
        "orchestrated",
    ]
    for kind, name in re.findall(r"#/components/(\w+)/(\w+)", str(document)):
        assert name in document["components"][kind]
