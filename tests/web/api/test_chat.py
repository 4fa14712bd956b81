import json
import socket
import threading

import pytest

from copydesk import ModelError
from copydesk.testing import call
from support.services import until

UMBRACO = "/umbraco/ai/management/api/v1"
CHAT = {"messages": [{"role": "user", "contentParts": [{"$type": "text", "text": "Hi"}]}]}
TITLES = {"allowRules": [{"propertyAliases": ["Title"]}]}

at_both_bases = pytest.mark.parametrize("base", ["/api/v1", UMBRACO])


@at_both_bases
def test_run_returns_the_finished_reply_or_why_it_failed(site, api, base):
    site.add_page("/a", title="A")
    site.model.script(call("set_field", path="/a", field="title", value="B"), "Done.", ModelError("Down."))
    reply = api("POST", f"{base}/agents/assistant/run", CHAT)
    assert reply["messages"][0]["contents"] == [{"$type": "text", "text": "Done."}]
    assert api("GET", f"runs/{reply['responseId']}")["changeSetId"] == reply["changeSetId"] is not None
    failed = api("POST", f"{base}/agents/assistant/run", CHAT, 400)
    assert (failed["title"], failed["detail"]) == ("Agent execution failed", "Down.")
    api("POST", f"{base}/agents/assistant/run", {"messages": []}, 400)
    api("POST", f"{base}/agents/nobody/run", CHAT, 404)


@at_both_bases
def test_stream_sends_updates_and_ends_a_failure_with_an_error(site, client_for, base):
    def updates():
        with client_for("admin").post(f"{base}/agents/assistant/stream", json=CHAT) as answer:
            return [json.loads(line[6:]) for line in answer.text.splitlines() if line.startswith("data: ")]

    site.model.script(call("list_content"), "No pages.", ModelError("Down."))
    contents = [content for update in updates() for content in update["contents"]]
    assert [each.get("text", each["$type"]) for each in contents] == [
        "functionCall",
        "functionResult",
        "No ",
        "pages.",
        "usage",
    ]
    assert updates() == [{"error": "Down.", "code": "model_error"}]


@pytest.mark.parametrize("route", ["run", "stream-agui"])
def test_a_client_that_leaves_cancels_its_turn(home, model_server, route):
    over = threading.Event()
    model_server.respond = lambda request: over.wait(120) and 500
    home.set_up()
    home.serve()
    body = json.dumps(CHAT)
    head = f"POST /api/v1/agents/assistant/{route} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {len(body)}"
    try:
        with socket.create_connection(("127.0.0.1", home.port)) as client:
            client.sendall(f"{head}\r\nAuthorization: Bearer {home.token}\r\n\r\n{body}".encode())
            until(lambda: model_server.requests)
        assert home.wait_for(home.api("GET", "runs")["items"][0]["id"])["status"] == "cancelled"
        assert [entry["status"] for entry in home.api("GET", "audit-logs?kind=model")["items"]] == [
            "Cancelled"
        ]
    finally:
        over.set()


@pytest.fixture
def execute(site, api):
    page = site.add_page("/hours", title="Hours {{body}}", body="Open late.")

    def run(status=200, base="/api/v1", field="title", **more):
        body = {
            "entityId": str(page.id),
            "entityType": "document",
            "propertyAlias": field,
            "contentTypeAlias": "page",
        }
        return api("POST", f"{base}/prompts/p/execute", body | more, status)

    return run


@at_both_bases
def test_a_prompt_fills_its_slots_and_suggests_a_value(site, execute, base):
    voice = {"resourceTypeId": "brand-voice", "name": "Voice", "settings": {"toneDescription": "Warm."}}
    instructions = "Improve {{currentValue}} at {{path}} ({{entity.body}}{{missing}}) for {{who}}."
    house = site.define("context", "house", resources=[voice])
    site.define("prompt", "p", instructions=instructions, scope=TITLES, contextIds=[house])
    site.model.script(' "Late hours"\n')
    (option,) = execute(base=base, variables={"who": "owls"})["resultOptions"]
    assert option["valueChange"] == {"path": "title", "value": "Late hours", "culture": None, "segment": None}
    system, question = site.model.requests[0].messages
    assert question.text == "Improve Hours {{body}} at /hours (Open late.) for owls."
    assert ("Tone: Warm." in system.text, "body: Open late." in system.text) == (True, True)
    assert site.page("/hours").version == 1
    assert [(each.feature_type, each.feature_alias) for each in site.audited("model")] == [("prompt", "p")]


def test_a_prompt_offers_several_options_or_none_and_obeys_its_guardrails(site, execute):
    rule = {
        "name": "Embargo",
        "evaluatorId": "contains",
        "action": "Redact",
        "config": {"searchPattern": "owl"},
    }
    guardrail = site.define("guardrail", "g", rules=[rule])
    site.define(
        "prompt",
        "p",
        instructions="Title?",
        scope=TITLES,
        optionCount=2,
        includeEntityContext=False,
        guardrailIds=[guardrail],
    )
    site.model.script(
        json.dumps({"options": [{"label": "Plain", "value": "Hours"}, {"value": "Owl hours"}]}), "Eh?"
    )
    options = execute()["resultOptions"]
    assert [(each["label"], each["displayValue"]) for each in options] == [
        ("Plain", "Hours"),
        ("Option 2", "[REDACTED] hours"),
    ]
    assert "Open late" not in site.model.requests[0].messages[0].text
    assert execute(400)["code"] == "no_json"
    site.change("prompt", "p", optionCount=0)
    site.model.script("It is fine.")
    informed = execute()
    assert (informed["content"], informed["resultOptions"]) == ("It is fine.", [])


@pytest.mark.parametrize(
    ("scope", "field", "status"),
    [
        (None, "title", 403),
        ({"denyRules": [{"propertyAliases": ["body"]}]}, "title", 403),
        (TITLES, "body", 403),
        ({"allowRules": [{}]}, "anything", 200),
        (TITLES | {"denyRules": [{"contentTypeAliases": ["PAGE"]}]}, "title", 403),
        ({"allowRules": [{"contentTypeAliases": ["article"]}]}, "title", 403),
        ({"allowRules": [{"propertyEditorUiAliases": ["Umb.PropertyEditorUi.TextBox"]}]}, "title", 200),
        ({"allowRules": [{"propertyEditorUiAliases": ["Umb.PropertyEditorUi.TextBox"]}]}, "body", 403),
    ],
)
def test_the_server_enforces_a_prompts_scope(site, execute, scope, field, status):
    site.define("prompt", "p", instructions="Go.", scope=scope)
    site.model.script("Done.")
    execute(status, field=field, contentTypeAlias="article")
    assert len(site.model.requests) == (status == 200)


def test_a_prompt_reads_only_what_its_user_may(site, client_for):
    page = site.add_page("/hr/pay", title="Pay")
    site.define("prompt", "p", instructions="Go.", scope=TITLES)
    site.add_user("ed", content_roots=["/news"])
    for which in {"entityId": str(page.id)}, {"path": "/hr/pay"}:
        answer = client_for("ed").post("/api/v1/prompts/p/execute", json={"propertyAlias": "title", **which})
        assert answer.status_code == 404


def test_a_reply_says_whether_its_changes_were_applied(site, api, client_for):
    def retitle(title):
        site.model.script(call("set_field", path="/a", field="title", value=title), "Done.")

    site.add_page("/a", title="A")
    site.change("agent", "assistant", applyAtOnce=True)
    retitle("B")
    reply = api("POST", "agents/assistant/run", CHAT)
    assert (reply["changeSetStatus"], reply["warnings"], site.page("/a").title) == ("applied", [], "B")

    site.set_policy(secondReviewerPaths=["/a"])
    retitle("C")
    with client_for("admin").post("/api/v1/agents/assistant/stream", json=CHAT) as answer:
        last = json.loads(answer.text.rpartition("data: ")[2])
    assert (last["changeSetStatus"], "second reviewer" in last["warnings"][0]) == ("pending", True)
