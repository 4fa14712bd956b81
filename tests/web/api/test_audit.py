from datetime import UTC, datetime, timedelta
from uuid import uuid4

import pytest

from copydesk.audit.entries import AuditStatus
from copydesk.policy import POLICY_ID
from copydesk.values import now
from support.audit import PROFILE, WRITER, log_call

UMBRACO = "/umbraco/ai/management/api/v1"
MARCH = "from=2020-03-01&to=2020-04-01"


@pytest.fixture
def site(any_site):
    return any_site


def march(day, hour=12, minute=0):
    return datetime(2020, 3, day, hour, minute, tzinfo=UTC)


def test_the_log_is_paged_and_filtered(site, api):
    ed, run_id = site.add_user("ed"), uuid4()
    first = log_call(site, start_time=march(1), entity_id="page", run_id=run_id)
    failed = log_call(
        site, ed, start_time=march(2), status=AuditStatus.FAILED, error_message="100% Busy", provider_id="lab"
    )
    tool = log_call(
        site, start_time=march(3), kind="tool", action="set_field", run_id=run_id, profile_id=None
    )
    for query, expected in {
        "toDate=2020-04-01": [tool, failed, first],
        "toDate=2020-04-01&skip=1&take=1": [failed],
        "kind=tool": [tool],
        "action=model.chat": [failed, first],
        "status=failed": [failed],
        "status=PartialSuccess": [],
        f"runId={run_id}": [tool, first],
        f"userId={ed.id}": [failed],
        f"profileId={PROFILE}": [failed, first],
        "providerId=lab": [failed],
        "entityId=page": [first],
        "searchText=%25 busy": [failed],
        "searchText=%25": [failed],
        "fromDate=2020-03-02T12:00&toDate=2020-03-02T12:00Z": [failed],
        "fromDate=2020-03-02T14:00%2B02:00&toDate=2020-03-03T06:59-05:00": [failed],
    }.items():
        found = api("GET", f"audit-logs?{query}")["items"]
        assert [entry["id"] for entry in found] == [str(entry.id) for entry in expected], query
    assert api("GET", "audit-logs?toDate=2020-04-01&take=1")["total"] == 3


def test_umbracos_clients_get_model_calls_and_only_one_entry_has_snapshots(site, api):
    entry = log_call(site, start_time=march(1), prompt_snapshot="Hi", response_snapshot="Hello")
    site.add_agent("new")
    assert api("GET", "audit-logs")["items"][0]["action"] == "agent.create"
    assert api("GET", f"{UMBRACO}/audit-logs?kind=change")["total"] > 0
    [item] = api("GET", f"{UMBRACO}/audit-logs")["items"]
    assert (item["capability"], item["status"], item["totalTokens"]) == ("Chat", "Succeeded", 110)
    assert item["endTime"] == "2020-03-01T12:00:01+00:00"
    assert "promptSnapshot" not in item
    assert api("GET", f"audit-logs/{entry.id}") == item | {
        "promptSnapshot": "Hi",
        "responseSnapshot": "Hello",
    }
    api("GET", f"audit-logs/{uuid4()}", status=404)
    api("DELETE", f"audit-logs/{entry.id}", status=405)


def test_only_an_admin_reads_or_cleans_the_log(site, api, client_for):
    entry = log_call(site, site.add_user("ed"), start_time=march(1))
    client = client_for("ed")
    for method, path in ("GET", ""), ("GET", f"/{entry.id}"), ("POST", "/cleanup"):
        assert client.open(f"/api/v1/audit-logs{path}", method=method).status_code == 403
    assert api("POST", "audit-logs/cleanup") == 1
    [logged] = api("GET", "audit-logs?action=policy.cleanup")["items"]
    assert logged["details"] == {"entries": 1, "usageSums": 1, "versions": 0, "events": 0}


def test_extreme_and_wrong_times(site, api):
    log_call(site)
    earliest, latest = "0001-01-01T00:00:00%2B14:00", "9999-12-31T23:59:59-14:00"
    assert api("GET", f"audit-logs?kind=model&fromDate={earliest}&toDate={latest}")["total"] == 1
    assert len(api("GET", f"analytics/usage-time-series?from={earliest}&to={latest}&granularity=hourly")) == 1
    assert api("GET", f"analytics/usage-by-user?to={earliest}") == []
    assert api("GET", f"analytics/usage-summary?to={latest}")["successRate"] == 0
    for wrong in latest, "yesterday":
        assert list(api("GET", f"analytics/usage-summary?from={wrong}", status=400)["errors"]) == ["from"]


def test_usage_is_summed_in_every_way(site, api):
    site.change("policy", POLICY_ID, currency="EUR")
    ed, other = site.add_user("ed"), uuid4()
    log_call(site, start_time=march(1, 23, 10))
    log_call(site, start_time=march(1, 23, 50), status=AuditStatus.FAILED, duration_ms=5000)
    log_call(site, ed, start_time=march(2, 0), feature_alias="author")
    log_call(
        site, ed, start_time=march(2, 9), feature_id=other, feature_alias="critic", model_id="big", cost=2
    )
    log_call(site, start_time=datetime(2020, 4, 1, tzinfo=UTC), feature_id=uuid4())

    def read(route, *keys, query=MARCH):
        return [tuple(line[key] for key in keys) for line in api("GET", f"analytics/usage-{route}?{query}")]

    assert api("GET", f"{UMBRACO}/analytics/usage-summary?{MARCH}&granularity=Daily") == {
        "totalRequests": 4, "requestCount": 4, "successCount": 3, "failureCount": 1, "successRate": 0.75,
        "inputTokens": 400, "outputTokens": 40, "totalTokens": 440,
        "durationMs": 8000, "averageDurationMs": 2000, "cost": 2.3, "currency": "EUR",
    }  # fmt: skip
    assert read("time-series", "timestamp", "requestCount", "cost") == [
        (march(1, 0).isoformat(), 2, 0.2),
        (march(2, 0).isoformat(), 2, 2.1),
    ]
    hours = read("time-series", "timestamp", query="from=2020-03-01T23:30&to=2020-03-02T09:00")
    assert hours == [(march(1, 23).isoformat(),), (march(2, 0).isoformat(),)]
    assert read("by-agent", "dimension", "dimensionName", "percentage", "cost") == [
        (str(WRITER), "author", 75, 0.3),
        (str(other), "critic", 25, 2),
    ]
    assert read("by-user", "dimensionName", "totalTokens") == [("admin", 220), ("ed", 220)]
    assert read("by-model", "dimension", "requestCount") == [("small", 3), ("big", 1)]
    assert read("by-profile", "dimension", "dimensionName") == [(str(PROFILE), "default")]
    assert read("by-provider", "dimension", "currency") == [("openai", "EUR")]
    for only, requests in (f"userId={ed.id}", 2), (f"featureId={WRITER}", 3), ("modelId=big", 1):
        assert read("by-provider", "requestCount", query=f"{MARCH}&{only}") == [(requests,)]


def test_others_see_only_their_own_last_thirty_days(site, api, client_for):
    ed = site.add_user("ed")
    for actor, days in (site.admin, 0), (ed, 29), (ed, 31):
        log_call(site, actor, start_time=now() - timedelta(days=days))
    assert api("GET", "analytics/usage-summary")["totalRequests"] == 2
    client = client_for("ed")
    assert client.get("/api/v1/analytics/usage-summary").json["totalRequests"] == 1
    for route in "time-series", "by-user", "by-agent":
        url = f"/api/v1/analytics/usage-{route}"
        assert [line["requestCount"] for line in client.get(url).json] == [1]
        assert client.get(f"{url}?userId={site.admin.id}").status_code == 403


def test_budgets_show_what_is_spent_in_their_period(site, api, client_for):
    assert api("GET", "analytics/budgets") == {"total": 0, "items": []}
    site.change("policy", POLICY_ID, userBudget={"tokens": 200})
    agent = site.change("agent", "assistant", budget={"cost": 5, "period": "day"})
    ed = site.add_user("ed")
    for days in 0, 0, 32:
        log_call(site, ed, feature_id=agent.id, start_time=now() - timedelta(days=days))

    budgets = api("GET", "analytics/budgets")["items"]
    assert [(b["type"], b["name"], b["period"], b["limit"], b["spent"], b["isReached"]) for b in budgets] == [
        ("user", "admin", "month", {"tokens": 200, "cost": None}, {"tokens": 0, "cost": 0}, False),
        ("user", "ed", "month", {"tokens": 200, "cost": None}, {"tokens": 220, "cost": 0.2}, True),
        ("agent", "assistant", "day", {"tokens": None, "cost": 5}, {"tokens": 220, "cost": 0.2}, False),
    ]
    assert client_for("ed").get("/api/v1/analytics/budgets").json == {"total": 1, "items": [budgets[1]]}
