"""Sends every route requests made up from the OpenAPI document, both valid ones and invalid ones."""

import dataclasses
import json
import re
import socket

import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.errors import FailureGroup
from schemathesis.specs.openapi.checks import (
    content_type_conformance,
    response_schema_conformance,
    status_code_conformance,
)

from support.evals import add_test, execute, says
from support.mcp_shop import Shop
from support.office import workspace_of
from support.scheduling import schedule

EXAMPLES = 8  # For each route. Raise it for a deeper search.
CHECKS = [not_a_server_error, status_code_conformance, content_type_conformance, response_schema_conformance]
# What there is to read is read before it is changed, and changed before it is deleted.
ORDER = ["get", "post", "patch", "put", "delete"]


@pytest.fixture(autouse=True)
def offline(site, monkeypatch):
    """A made-up connection may name any address, and a made-up profile any model to download."""

    def refuse(*_, **__):
        raise OSError("This test has no network.")

    for name in "connect", "connect_ex", "sendto":
        monkeypatch.setattr(socket.socket, name, refuse)
    for name in "getaddrinfo", "gethostbyname":
        monkeypatch.setattr(socket, name, refuse)
    providers = site.core.registry.providers
    providers["embedded"] = dataclasses.replace(providers["embedded"], connect=lambda setup: site.model)


@pytest.fixture
def real(site, api):
    """Values that exist, by the name of a parameter or field, or by the collection that they are in."""
    site.model.respond(lambda request: "A fine page.")
    pages = [site.add_page(path, title=path, body="We lend tools.") for path in ("/a", "/a/b", "/c")]
    run = site.run("describer")
    rule = {"evaluatorId": "regex", "name": "Digits", "action": "Redact", "config": {"pattern": r"\d+"}}
    api("POST", "guardrails", {"alias": "real", "name": "Real", "rules": [rule]}, 201)
    api("POST", "contexts", {"alias": "real", "name": "Real"}, 201)
    api("POST", "prompts", {"alias": "real", "name": "Real", "instructions": "Shorten it."}, 201)
    api("POST", "mcp-servers", {"alias": "real", "name": "Real", "settings": {"program": "absent"}}, 201)
    tested = execute(site, add_test(site, says("fine"), alias="real"))
    book = api("POST", "/api/books", {"title": "Real"}, 201)["id"]
    parts = {
        folder: api("POST", f"/api/books/{book}/{folder}", {"name": "Real", "content": "Real."}, 201)["id"]
        for folder in ("chapters", "characters", "plot-threads")
    }
    workspace_of(site).write("a", b"Real.")
    plan = {"tasks": [{"id": "real", "description": "Write."}]}
    return {
        "job_id": site.run("team", inputs={"plan": plan, "planOnly": True})["id"],
        "task_id": "real",
        "schedule_id": str(schedule(site).id),
        "when": "0 9 * * MON",
        "timeZone": "UTC",
        "plan": plan,
        "team": "team",
        "file": "plan.json",
        "book_id": book,
        "phase": "story-bible",
        "thread": parts["plot-threads"],
        "chapter_id": parts["chapters"],
        "chapter": parts["chapters"],
        "character": parts["characters"],
        **dict.fromkeys(["guardrail", "context", "prompt", "test", "baseline", "server"], "real"),
        "grader_id": "contains",
        "test_id": str(tested.test_id),
        "execution_id": str(tested.execution_id),
        "result_id": str(tested.runs[0].id),
        **dict.fromkeys(
            ["user", "username", "group"], site.add_user("ed", content_roots=["/a"]).user.username
        ),
        **dict.fromkeys(["item_id", "entityId"], str(pages[0].id)),
        **dict.fromkeys(["profile_id", "profileId"], api("GET", "profiles/default")["id"]),
        "agent": "assistant",
        "profile": "default",
        "connection": "scripted",
        "connectionId": api("GET", "connections/scripted")["id"],
        "providerId": "scripted",
        "path": "/a",
        "run_id": run["id"],
        "set_id": run["changeSetId"],
        "change_id": str(site.changes(run["changeSetId"])[0].id),
        "entry_id": api("GET", "audit-logs")["items"][0]["id"],
    }


def make_real(case, real):
    """Made-up names find nothing, so by themselves they would test little more than the 404."""
    for collection, name in re.findall(r"(\w*?)s?/\{(\w+)\}", case.operation.path):
        is_number = isinstance(case.path_parameters.get(name), int)
        if value := 1 if is_number else real.get(name) or real.get(collection):
            case.path_parameters[name] = value
    if "/versions/{kind}" in case.operation.path:
        case.path_parameters |= {"kind": "agent", "key": "assistant"}
    if isinstance(case.body, dict) and case.body.get("messages") == []:
        case.body["messages"] = [{"role": "user", "content": "Hello"}]
    for fields in case.query, case.body:
        if isinstance(fields, dict):
            fields.update(
                {name: real[name] for name in fields.keys() & real.keys() - {"context", "username"}}
            )


def fuzz(operation, real, headers):
    """Return the statuses that came back, and the first request that showed each fault."""
    statuses, faults = set(), {}
    cases = st.one_of(operation.as_strategy(generation_mode=mode) for mode in GenerationMode)

    @settings(max_examples=EXAMPLES, phases=[Phase.generate], suppress_health_check=list(HealthCheck))
    @given(cases, st.sampled_from([True, True, True, False]))
    def send(case, with_real_values):
        if with_real_values:
            make_real(case, real)
        if isinstance(case.body, dict) and case.operation.path == "/api/teams/start":
            case.body["waitSeconds"] = 0  # No worker runs here.
        answer = case.call(headers=headers)
        statuses.add(answer.status_code)
        try:
            case.validate_response(answer, checks=CHECKS)
        except FailureGroup as group:
            request = f"{answer.request.url} {answer.request.body or ''}"
            for failure in group.exceptions:
                faults.setdefault(f"{operation.label}: {failure.title}", f"{failure.message:.400}\n{request}")

    send()
    return statuses, faults


def test_no_request_gets_a_server_error_or_an_answer_unlike_the_document(site, app, api, real):
    document = schemathesis.openapi.from_dict(api("GET", "openapi.json"))
    document.app = app
    headers = {"Authorization": f"Bearer {site.core.accounts.create_token(site.admin, 'admin')}"}
    headers["Prefer"] = "wait=0"  # Or the stream of a paused session stays open.
    operations = [result.ok() for result in document.get_all_operations()]
    succeeded, faults = 0, {}
    for operation in sorted(operations, key=lambda operation: ORDER.index(operation.method)):
        statuses, found = fuzz(operation, real, headers)
        faults |= found
        succeeded += any(status < 300 for status in statuses)
        still_admin = app.test_client().get("/api/v1/users", headers=headers).status_code == 200
        assert still_admin, f"{operation.label} locked the test out."
    assert not faults, "\n\n".join(f"{fault}\n{details}" for fault, details in faults.items())
    assert succeeded > len(operations) * 2 / 3, "Too few requests get past the checks to show much."


def test_the_fuzzed_site_can_reach_no_server(api, model_server):
    connection = {"providerId": "openai", "settings": {"endpoint": model_server.url}}
    api("POST", "connections", {"alias": "near", "name": "Near"} | connection, 201)
    assert "no network" in json.dumps(api("POST", "connections/near/test"))


def test_the_fuzzed_site_can_reach_no_mcp_server_and_start_no_program(api):
    def fault(alias, **settings):
        api("POST", "mcp-servers", {"alias": alias, "name": alias, "settings": settings}, 201)
        return api("POST", f"mcp-servers/{alias}/test")["errorMessage"]

    with Shop() as shop:
        assert "cannot be reached" in fault("near", url=shop.url)
    assert shop.requests == []
    assert "mcp.toml in the home has no [true]" in fault("program", program="true")
