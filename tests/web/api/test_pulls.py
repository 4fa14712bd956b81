"""Pulling a model, through the API and the command line."""

import contextlib
import json
import signal

import pytest

from copydesk import Provider
from copydesk.providers.pulls import MAX_PULLS
from support.services import until
from support.stand_in import HOLD, StandIn

HALFWAY = {"status": "pulling a", "digest": "a", "total": 10, "completed": 5}


@pytest.fixture
def ollama(site):
    with StandIn() as server:
        server.on("/api/pull", HALFWAY, {"status": "success"})
        site.define("connection", "lab", providerId="ollama", settings={"endpoint": server.url})
        yield server


def pull(client, model="tiny:1b", key="lab"):
    return client.post(f"/api/v1/connections/{key}/pull", json={"model": model})


def reports(answer):
    return (json.loads(piece.removeprefix(b"data: ")) for piece in answer.response)


def outcome(answer):
    with answer:
        return list(reports(answer))[-1]


def logged(site):
    return [entry.status for entry in site.audited("change") if entry.action == "connection.pull"]


def test_a_pull_ends_with_how_it_went_and_is_logged(site, ollama, client_for):
    admin = client_for("admin")
    assert outcome(pull(admin)) == {"type": "done", "message": "tiny:1b is ready.", "done": 0, "total": None}
    ollama.on("/api/pull", HALFWAY, {"error": "no space left on device"})
    failure = outcome(pull(admin))
    assert (failure["type"], "no space left" in failure["message"]) == ("error", True)
    assert logged(site) == ["Succeeded", "Failed"]


def test_progress_is_live_and_hanging_up_stops_the_download(site, ollama, client_for):
    ollama.on("/api/pull", HALFWAY, HOLD)
    with pull(client_for("admin")) as answer:
        live = next(report for report in reports(answer) if report["total"])
    assert live == {"type": "progress", "message": "Downloading", "done": 5, "total": 10}
    assert ollama.hung_up.wait(60)
    assert logged(site) == ["Cancelled"]


def test_only_so_many_run_at_once(ollama, client_for):
    admin = client_for("admin")
    ollama.on("/api/pull", HOLD)
    with contextlib.ExitStack() as running:
        for _ in range(MAX_PULLS):
            assert next(reports(running.enter_context(pull(admin))))["type"] == "progress"
        assert "Wait for one to end" in outcome(pull(admin))["message"]
    ollama.on("/api/pull", {"status": "success"})
    assert outcome(pull(admin))["type"] == "done"


def test_only_who_manages_the_connection_pulls_and_only_an_admin_from_another_registry(
    site, ollama, client_for
):
    site.set_policy(personalEndpoints=[ollama.url])
    settings = {"endpoint": ollama.url}
    own = site.define(
        "connection", "own", site.add_user("ed"), providerId="ollama", settings=settings, personal=True
    )
    admin, ed = client_for("admin"), client_for("ed")
    refusals = pull(ed), pull(admin, key=own), pull(ed, "registry.test/a/b", own)
    assert ([each.status_code for each in refusals], ollama.requests) == ([404, 403, 403], [])
    assert (
        outcome(pull(ed, "a/b", own))["type"] == outcome(pull(admin, "registry.test/a/b"))["type"] == "done"
    )


def test_a_bad_request_is_refused_before_the_stream_begins(ollama, client_for):
    admin = client_for("admin")
    for name in "", "a b", "http://registry.test/a", "../a", "a\n", "a" * 501, None:
        assert pull(admin, name).status_code == 400, name
    assert "cannot be asked to download" in pull(admin, key="scripted").json["detail"]
    assert (pull(admin, key="gone").status_code, ollama.requests) == (404, [])


def test_a_plugin_that_crashes_ends_the_pull(site, ollama, client_for):
    settings = site.core.registry.providers["ollama"].settings
    broken = Provider(id="ollama", name="Broken", settings=settings, pull_model=lambda setup, call: 1 / 0)
    site.core.registry.providers["ollama"] = broken
    assert "plugin failed" in outcome(pull(client_for("admin")))["message"]


def test_the_command_pulls_lists_and_stops_on_ctrl_c(ollama, home):
    ollama.on("/api/tags", {"models": [{"name": "tiny:1b"}]})
    assert home.cli("models", "pull", "lab", "tiny:1b").stdout == "tiny:1b is ready.\n"
    assert home.cli("models", "list", "lab").stdout == "tiny:1b\n"
    ollama.on("/api/pull", {"error": "pull model manifest: file does not exist"})
    assert "Check its name and tag" in home.cli("models", "pull", "lab", "nope", status=1).stderr

    ollama.on("/api/pull", HALFWAY, HOLD)
    command = home.spawn("models", "pull", "lab", "tiny:1b")
    until(lambda: "Downloading…" in command.log.read_text())
    command.send_signal(signal.SIGINT)
    assert (command.wait(60), ollama.hung_up.wait(60)) == (1, True)
