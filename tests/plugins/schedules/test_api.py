import pytest

from copydesk_web.app import create_app

WEEKLY = {"agent": "assistant", "when": "0 9 * * MON", "prompt": "Report.", "timeZone": "Europe/Paris"}


@pytest.fixture
def api(site):
    client = create_app(site.core).test_client()
    site.add_user("ed")

    def send(method, path="", body=None, status=200, user="ed"):
        headers = {"Authorization": f"Bearer {site.core.accounts.create_token(site.admin, user)}"}
        answer = client.open(f"/api/schedules{path}", method=method, json=body, headers=headers)
        assert answer.status_code == status, answer.text
        return answer.json

    return send


def test_a_schedule_is_made_read_replaced_run_and_removed(api):
    made = api("POST", body=WEEKLY, status=201)
    path = f"/{made['id']}"
    assert api("GET", path) == made == api("GET")["items"][0]
    assert api("PUT", path, made | {"isActive": False})["nextAt"] is None
    run_id = api("POST", f"{path}/firings", status=202)["runId"]
    api("POST", f"{path}/firings", status=409)
    assert [each["runId"] for each in api("GET", f"{path}/firings")["items"]] == [run_id]
    api("DELETE", path, status=204)
    api("GET", path, status=404)


def test_only_an_admin_lists_everyones(api):
    api("POST", body=WEEKLY, status=201)
    api("GET", "?everyone=true", status=403)
    assert [api("GET", query, user="admin")["total"] for query in ("", "?everyone=true")] == [0, 1]


def test_a_fault_names_its_field(api):
    assert list(api("POST", body=WEEKLY | {"when": "soon"}, status=400)["errors"]) == ["when"]
