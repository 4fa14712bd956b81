"""Deploys through real processes."""

import json
import os
import pty
import subprocess

import pytest

from support.deploying import KEY, Stage, by_hand
from support.processes import COPYDESK, Home
from support.services import until
from support.site import read_tree, write_tree

# Stops an apply once all its rows are written, before it commits.
PAUSE = """
import os, pathlib, time
from copydesk_persistence.deployments import SqlDeployments

def pause(*_):
    pathlib.Path(os.environ["PAUSED"]).touch()
    time.sleep(600)

if "PAUSED" in os.environ:
    SqlDeployments.forget_reversals = pause
"""


@pytest.fixture
def other(tmp_path, model_server):
    (tmp_path / "other").mkdir()
    with Home(tmp_path / "other/home", model_server.url) as made:
        yield made


def agent(alias, **keys):
    return {"alias": alias, "name": alias, **keys}


def test_promoting_from_sqlite_to_postgresql_over_http(home, other, postgres_server, tmp_path, model_server):
    staging, production = home, other
    production.env |= {
        "COPYDESK_DATABASE_URL": postgres_server.new_database("promoted"),
        "COPYDESK_ENVIRONMENT": "live",
    }
    with Home(tmp_path / "no-site-here", model_server.url) as job:
        for name, site in ("staging", staging), ("production", production):
            site.set_up()
            site.serve()
            token = site.api("POST", "tokens", {"scopes": ["deploy"]})["secret"]
            job.env |= {
                f"COPYDESK_ENV_{name.upper()}_URL": site.origin,
                f"COPYDESK_ENV_{name.upper()}_TOKEN": token,
            }
        link = staging.api(
            "POST",
            "connections",
            agent("llm", providerId="openai", settings={"apiKey": KEY, "endpoint": "http://127.0.0.1:9/v1"}),
        )
        model = {
            "capability": "Chat",
            "connectionId": link,
            "model": {"providerId": "openai", "modelId": "m"},
        }
        sub = staging.api(
            "POST", "agents", agent("sub", profileId=staging.api("POST", "profiles", agent("fast", **model)))
        )
        grader = {"graderTypeId": "contains", "name": "Echo", "config": {"searchPattern": "ahoy"}}
        task = {"testFeatureId": "agent", "testTargetId": sub, "testFeatureConfig": {"message": "Ahoy"}}
        staging.api("POST", "tests", agent("echo", **task, graders=[grader]))
        override = {"connection.llm": {"settings": {"endpoint": model_server.url}}}
        folder = write_tree(tmp_path / "repo", {"overrides.live.json": json.dumps(override)})
        production.cli("deploy", "lock")

        promote = "deploy", "promote", "staging", "production", "--overrides", folder, "--require-evals"
        assert "nobody to ask" in job.cli(*promote, status=2).stderr
        done = job.cli(*promote, "--yes")
        assert done.stdout.endswith("Applied as deployment 1: 4 created.\n")
        assert "ok    echo: 1 of 1 passed" in done.stderr
        run = production.wait_for(production.api("POST", "runs", {"agent": "sub", "prompt": "Hi"})["id"])
        assert (run["output"], model_server.keys) == ("Hi", [None, None])

        for name in "staging", "production":
            job.cli("deploy", "export", tmp_path / name, "--from", name)
        assert read_tree(tmp_path / "staging") == read_tree(tmp_path / "production")
        plan = json.loads(
            job.cli("deploy", "plan", tmp_path / "staging", "--to", "production", "--json").stdout
        )
        assert plan["changes"] == []
        job.cli("deploy", "rollback", "--to", "production", "--yes")
        assert (
            "4 created  rolled back by admin  Promoted from staging"
            in job.cli("deploy", "history", "--to", "production").stdout
        )
        assert production.api("GET", "agents/sub/exists") is False
        assert not job.path.exists()


def test_kill_9_during_an_apply_leaves_the_old_state_whole(home, database_url, tmp_path):
    home.env["COPYDESK_DATABASE_URL"] = database_url
    home.set_up(plugin=PAUSE)

    def artifacts(name, numbers):
        text = (
            name * 2000
        )  # More than SQLite's cache holds, so that part of it is on disk when the process dies.
        files = [
            by_hand("agent", f"a{n}", config={"$type": "standard", "instructions": text}) for n in numbers
        ]
        return write_tree(tmp_path / name, {name: text for each in files for name, text in each.items()})

    home.cli("deploy", "apply", artifacts("old", range(200)), "--yes")
    with Stage(home.path, database_url=database_url) as site:
        before = site.snapshot()
        new, home.env["PAUSED"] = artifacts("new", range(100, 400)), str(tmp_path / "paused")
        process = home.spawn("deploy", "apply", new, "--yes", "--prune")
        until((tmp_path / "paused").exists)
        home.kill(process)
        assert site.snapshot() == before
    del home.env["PAUSED"]
    done = home.cli("deploy", "apply", new, "--yes", "--prune")
    assert done.stdout.endswith("Applied as deployment 2: 200 created, 100 updated, 100 deleted.\n")


def test_the_routine_with_a_saved_plan(home, tmp_path):
    home.set_up()
    folder = tmp_path / "checkout/agents"
    home.cli("deploy", "export", folder)
    file = folder / "agent.assistant.json"
    content = json.loads(file.read_text())
    config = content["config"] | {
        "allowedToolIds": ["teleport"],
        "instructions": {"$lines": ["Be \x1b[2Jbrief.", "Bye."]},
    }
    file.write_text(json.dumps(content | {"name": "Helper", "config": config}))
    done = home.cli("deploy", "plan", folder, "--out", folder / "plan.json")
    for line in (
        "~ agent assistant",
        '    name: "Assistant" -> "Helper"',
        "  ! agent assistant: It gains the tool 'teleport'.",
    ):
        assert line in done.stdout.splitlines()
    assert ("\x1b" in done.stdout, "Warning: agent.assistant.json:" in done.stderr) == (False, True)

    moved = folder.parent.rename(tmp_path / "another-job") / "agents"
    assert (
        "Plan again with it"
        in home.cli("deploy", "apply", moved / "plan.json", "--yes", "--prune", status=2).stderr
    )
    assert (
        json.loads(home.cli("deploy", "apply", moved / "plan.json", "--yes", "--json").stdout)["deployment"]
        == 1
    )
    refusal = json.loads(home.cli("deploy", "apply", moved / "plan.json", "--yes", "--json", status=3).stdout)
    assert (refusal["status"], refusal["outcome"], refusal["changes"]) == (409, "stale", [])
    for command in ("apply", moved / file.name, "--yes"), ("plan", moved, "--out", moved / file.name):
        assert "is no plan" in home.cli("deploy", *command, status=1).stderr
    write_tree(moved, {"agent.broken.json": "{"})
    home.cli("deploy", "plan", moved, "--out", moved / "plan.json", status=1)
    assert not (moved / "plan.json").exists()
    failure = json.loads(home.cli("deploy", "plan", tmp_path / "missing", "--json", status=1).stdout)
    assert (failure["changes"], failure["problems"][0]["code"]) == ([], "not_found")


def test_a_character_that_the_output_cannot_carry_fails_nothing(home, tmp_path):
    home.set_up()
    home.env["PYTHONIOENCODING"] = "cp1252"
    folder = write_tree(tmp_path / "in", by_hand("agent", "new", name="編集"))
    assert r'name: "\u7de8\u96c6"' in home.cli("deploy", "apply", folder, "--yes").stdout


@pytest.mark.parametrize(("answer", "status"), [("n", 1), ("y", 0)])
def test_a_terminal_sees_the_plan_in_colour_and_is_asked(home, tmp_path, answer, status):
    home.set_up()
    ours, theirs = pty.openpty()
    command = [COPYDESK, "deploy", "apply", write_tree(tmp_path / "in", by_hand("agent", "new"))]
    environment = {name: value for name, value in home.env.items() if name != "NO_COLOR"}
    os.write(ours, f"{answer}\n".encode())
    assert (
        subprocess.run(
            command, env=environment, stdin=theirs, stdout=theirs, stderr=theirs, timeout=120
        ).returncode
        == status
    )
    screen = os.read(ours, 100_000).decode()
    for descriptor in ours, theirs:
        os.close(descriptor)
    assert screen.index("\x1b[32m\x1b[1m+ agent new") < screen.index(f"Apply this to {home.path}?")
    home.cli("agents", "show", "new", status=status)


def test_a_server_keeps_a_folder_current(home, tmp_path):
    home.env["COPYDESK_DEPLOY_FOLDER"] = "artifacts"
    home.set_up()
    home.serve()
    folder = home.path / "artifacts"
    home.api("POST", "agents", agent("sub"))
    until((folder / "agent.sub.json").exists)
    home.api("PUT", "agents/sub", agent("renamed"))
    home.cli("agents", "remove", "describer")  # Another process.
    until(lambda: not (folder / "agent.describer.json").exists())
    home.cli("deploy", "export", tmp_path / "by-hand")
    assert read_tree(folder) == read_tree(tmp_path / "by-hand")


def test_an_environment_is_checked_when_it_is_added_and_its_token_is_sealed(home, other, model_server):
    other.set_up()
    other.serve()
    assert (
        "unknown, revoked or expired"
        in home.cli("deploy", "env", "add", "live", other.origin, input="cd_wrong", status=1).stderr
    )
    assert (
        "not as a Copydesk does"
        in home.cli("deploy", "env", "add", "live", model_server.url, input="a", status=1).stderr
    )
    assert (
        "cannot be reached"
        in home.cli("deploy", "env", "add", "live", home.origin, input="a", status=1).stderr
    )
    home.cli("deploy", "env", "add", "Live", f"{other.origin}/api/v1/", input=f"{other.token}\r\n")
    assert home.cli("deploy", "env", "list").stdout == f"live  {other.origin}\n"
    assert other.token not in "".join(read_tree(home.path).values())
    assert "Nothing has been deployed" in home.cli("deploy", "history", "--to", "LIVE").stderr
    assert "Did you mean 'live'" in home.cli("deploy", "history", "--to", "liv", status=1).stderr

    home.env["COPYDESK_ENV_LIVE_URL"] = model_server.url
    assert "has no token" in home.cli("deploy", "history", "--to", "live", status=1).stderr
    del home.env["COPYDESK_ENV_LIVE_URL"]
    home.cli("deploy", "env", "remove", "live")
    assert home.cli("deploy", "env", "list").stdout == ""
