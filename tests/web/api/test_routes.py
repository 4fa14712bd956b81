import json
import threading
from uuid import UUID

import pytest

from copydesk.testing import call
from copydesk_web.api import streams

UMBRACO = "/umbraco/ai/management/api/v1"


def finish(site, run):
    return site.finish(site.core.runs.get(site.admin, UUID(run["id"])))


@pytest.mark.parametrize("base", ["/api/v1", UMBRACO])
def test_an_agent_is_created_read_replaced_and_deleted(api, client_for, base):
    created = client_for("admin").post(
        f"{base}/agents", json={"alias": "sub", "name": "Sub", "content": "Trim."}
    )
    assert (created.status_code, created.headers["Location"]) == (201, f"{base}/agents/{created.json}")
    agent = api("GET", created.headers["Location"])
    assert (agent["config"]["$type"], agent["config"]["instructions"], agent["version"]) == (
        "standard",
        "Trim.",
        1,
    )
    assert api("POST", f"{base}/agents", {"alias": "SUB", "name": "Twin"}, 409)["code"] == "alias_taken"
    api("PUT", f"{base}/agents/sub", agent | {"isActive": False})
    api("PUT", f"{base}/agents/sub", agent, 409)
    assert [each["alias"] for each in api("GET", f"{base}/agents?isActive=false&filter=SU")["items"]] == [
        "sub"
    ]
    assert api("GET", f"{base}/versions/agent/sub")["total"] == 2
    assert [
        api("GET", f"{base}/agents/sub/exists{query}") for query in ("", f"?excludeId={agent['id']}")
    ] == [True, False]
    api("DELETE", f"{base}/agents/sub", status=204)
    api("GET", f"{base}/agents/sub", status=404)


def test_put_accepts_what_get_returned_for_every_kind(api):
    for path in "connections/embedded", "profiles/default", "agents/describer", "settings":
        before = api("GET", path)
        api("PUT", path, before)
        after = api("GET", path)
        assert after == before | {"version": before["version"] + 1, "dateModified": after["dateModified"]}


def test_access_and_what_can_be_granted(api):
    group = "00000000-0000-4000-8000-000000000001"
    config = {"$type": "standard", "userGroupPermissions": {group: {"allowedToolScopeIds": ["search"]}}}
    profile = api("GET", "profiles/default")["id"]
    api("POST", "agents", {"alias": "sub", "name": "Sub", "config": config, "profileId": profile}, 201)
    access = api("GET", f"agents/sub/access?surfaceId=copilot&groupId={UUID(int=2)}&groupId={group}")
    assert (access["available"], [t["id"] for t in access["tools"] if t["allowed"]]) == (
        False,
        ["get_context_resource", "list_context_resources", "search_content", "search_knowledge"],
    )
    assert api("GET", "agents/renamer/access")["workflowScopeIds"] == ["content-read", "content-write"]
    assert api("GET", f"agents/profile/{profile}") == api("GET", f"agents?profileId={profile}")
    workflows = {each["id"]: each for each in api("GET", "agents/workflows")}
    assert workflows["fill-field"]["settingsSchema"]["required"] == ["field", "instructions"]
    assert [each["id"] for each in api("GET", "agents/surfaces")] == ["copilot", "automations"]
    assert {each["id"]: each["scopeId"] for each in api("GET", "tools")}["get_content"] == "content-read"


def test_users_and_groups(api):
    api("POST", "groups", {"alias": "news", "name": "News", "contentRoots": ["news/"]}, 201)
    user = api(
        "POST", "users", {"username": "ed", "role": "Editor", "groups": ["NEWS"], "password": "x" * 10}, 201
    )
    assert (user["role"], user["groups"][0]["contentRoots"], "password" in user) == (
        "editor",
        ["/news"],
        False,
    )
    assert (api("GET", "users?skip=1")["items"], api("GET", "groups")["total"]) == ([user], 1)


def test_content_and_search(api):
    page = api("POST", "content", {"path": "/café", "fields": {"title": "Tea"}}, 201)
    assert api("GET", "content?path=/café")["items"] == [page] == [api("GET", f"content/{page['id']}")]
    assert api("GET", "content?path=/none") == {"total": 0, "items": []}
    edit = {"version": 1, "fields": {"body": "Scones."}}
    assert api("PATCH", f"content/{page['id']}", edit)["fields"] == {"title": "Tea", "body": "Scones."}
    api("PATCH", f"content/{page['id']}", edit, 409)
    assert api("GET", f"content/{page['id']}/versions")["total"] == 2
    assert [(hit["path"], hit["excerpt"]) for hit in api("GET", "search?q=scone")["items"]] == [
        ("/café", "Scones.")
    ]


def test_a_run_is_reviewed_applied_and_undone(site, api):
    site.add_page("/a", title="Kite", body="Kite flies.")
    request = {"agent": "renamer", "inputs": {"old": "Kite", "new": "Wren"}}
    assert api("POST", "runs/estimate", request)["paths"] == ["/a"]
    run = finish(site, api("POST", "runs", request, 202))
    assert api("GET", f"runs/{run['id']}") == run == api("GET", "runs")["items"][0]
    assert api("GET", f"runs/{run['id']}/items?status=done")["items"][0]["item"] == "/a"

    at = f"change-sets/{run['changeSetId']}"
    title, body = api("GET", f"{at}/changes")["items"]
    assert (title["field"], title["before"], title["after"]) == ("title", "Kite", "Wren")
    assert api("GET", f"{at}/changes/{body['id']}/diff")[0]["spans"][0] == {"kind": "removed", "text": "Kite"}
    site.edit("/a", title="Lark")
    conflicts = api("POST", f"{at}/apply", status=409)["conflicts"]
    assert conflicts == api("GET", f"{at}/conflicts")
    assert [(each["path"], each["field"], each["changeId"]) for each in conflicts] == [
        ("/a", "title", title["id"])
    ]
    assert api("PATCH", f"{at}/changes/{title['id']}", {"leftOut": True})["status"] == "leftOut"
    assert api("PATCH", f"{at}/changes/{body['id']}", {"after": "Wren sings."})["amended"]
    assert api("POST", f"{at}/apply")["status"] == "applied"
    assert site.page("/a").fields == {"title": "Lark", "body": "Wren sings."}
    assert api("POST", f"{at}/undo")["status"] == "undone"
    api("POST", f"{at}/reject", status=409)
    assert api("GET", "change-sets?status=pending")["total"] == 0


def test_events_stream_as_they_happen_and_resume(site, api, client_for):
    seen_running = threading.Event()
    site.model.respond(lambda request: seen_running.wait(30) and "Hello.")
    site.model.script(call("list_content"))
    run = api("POST", "runs", {"agent": "assistant", "prompt": "Hi"}, 202)
    threading.Thread(target=finish, args=[site, run]).start()
    url, text = f"/api/v1/runs/{run['id']}/events", ""
    with client_for("admin").get(url) as stream:
        for chunk in stream.response:
            text += chunk.decode()
            if "tool.result" in text:
                seen_running.set()
    events = [event for event in text.split("\n\n") if event.startswith("id: ")]
    assert json.loads(events[-2].split("data: ")[1]) == {
        "type": "text",
        "step": "step:reply",
        "text": "Hello.",
    }
    with client_for("admin").get(url, headers={"Last-Event-ID": "3"}) as rest:
        assert rest.text == "\n\n".join([*events[3:], ""])


def test_streams_beyond_the_limit_are_asked_to_come_back(api, client_for, monkeypatch):
    monkeypatch.setattr(streams, "_places", threading.Semaphore(1))
    run = api("POST", "runs", {"agent": "assistant", "prompt": "Hi"}, 202)
    assert api("POST", f"runs/{run['id']}/cancel")["status"] == "cancelled"
    client, url = client_for("admin"), f"/api/v1/runs/{run['id']}/events"
    with client.get(url):
        refused = client.get(url)
    assert (refused.status_code, refused.headers["Retry-After"], client.get(url).status_code) == (
        503,
        "5",
        200,
    )


def test_an_answer_holds_numbers_of_any_size(api):
    assert api("POST", "content", {"path": "/n", "fields": {"n": 2**70 + 1}}, 201)["fields"]["n"] == 2**70 + 1
