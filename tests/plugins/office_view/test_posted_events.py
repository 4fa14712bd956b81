from datetime import timedelta

import pytest

from copydesk_plugins.office_view import visitors


@pytest.fixture
def post(client_for):
    client = client_for("admin")
    return lambda *events: client.post("/v1/office/events", json=events[0] if len(events) == 1 else events)


def test_another_process_reports_its_agents(site, post, look_on, monkeypatch):
    site.add_user("bob")
    office = look_on()
    assert post({"instanceId": "nightly", "state": "Running", "message": "Checking links"}).json == {
        "accepted": 1
    }
    agent = office.find(agent="nightly", title="Checking links", kind="stateless", running=True)

    post(
        {"instanceId": "nightly", "state": "iteration", "iteration": 3, "methodName": "fetch"},
        {"InstanceId": "nightly", "SubagentId": "reader", "State": "Running"},
    )
    assert office.find(method="fetch", detail="Step 3")["title"] == "Checking links"
    assert office.find(kind="subagent")["parentId"] == agent["empId"]
    assert look_on("bob").afresh() == []

    monkeypatch.setattr(visitors, "LINGERING", timedelta(minutes=1))
    post({"instanceId": "nightly", "state": "Failed", "message": "No network"})
    office.find(state="failed", title="No network")
    monkeypatch.setattr(visitors, "LINGERING", timedelta(0))
    assert office.afresh() == []


def test_a_silent_one_leaves_and_frees_its_place(site, post, look_on, monkeypatch):
    assert post(*({"instanceId": f"p{n}", "state": "Running"} for n in range(100))).status_code == 200
    late = {"instanceId": "late", "subagentId": "helper", "state": "Running"}
    assert "100 agents" in post(late).json["error"]["message"]

    with monkeypatch.context() as patch:
        patch.setattr(visitors, "SILENCE", timedelta(0))
        assert post(late).status_code == 200
    office = look_on()
    assert [each["agent"] for each in office.afresh()] == ["late", "helper"]
    office.send("close", office.find(agent="late"))
    assert office.afresh() == []


@pytest.mark.parametrize(
    "event",
    [
        "text",
        {"state": "Running"},
        {"instanceId": "a", "state": "Dancing"},
        {"instanceId": "", "state": "Running"},
        {"instanceId": "a" * 201, "state": "Running"},
        {"instanceId": "a\0", "state": "Running"},
        {"instanceId": "a", "state": "Running", "iteration": "third"},
        {"instanceId": "a", "state": "Running", "iteration": 10**30},
    ],
)
def test_a_bad_event_is_refused_with_all_that_came_with_it(post, look_on, event):
    assert post({"instanceId": "good", "state": "Running"}, event).status_code == 400
    assert look_on().afresh() == []


def test_the_intake_needs_a_user_who_may_write(site, app, client_for):
    site.add_user("vera", role="viewer")
    clients = (app.test_client(), client_for("vera"))
    event = {"instanceId": "a", "state": "Running"}
    assert [each.post("/v1/office/events", json=event).status_code for each in clients] == [401, 403]
