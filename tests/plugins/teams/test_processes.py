"""Teams in real processes: the command line, and a server that is killed."""

import json
import threading
from collections import Counter
from pathlib import Path

import pytest

from support.receiver import Receiver
from support.services import until
from support.site import read_tree, write_tree
from support.teaming import DIAMOND, plan, statuses, task, task_in


@pytest.fixture
def calls(home, model_server):
    """Counts the requests for each task. One that is in `held` waits until it is `released`."""

    class Calls(Counter):
        held, released, failing = set(), threading.Event(), set()

    def respond(request):
        counted[key := task_in(each["content"] for each in request["messages"])] += 1
        if key in counted.held:
            counted.released.wait(120)
        if key in counted.failing:
            return 400
        files = [{"path": f"../{key}.md", "content": f"File {key}\x1b[2J"}]
        return {
            "content": json.dumps(
                {"output": f"Result {key}", "artifact": {"files": files}} if key else DIAMOND
            )
        }

    counted, model_server.respond = Calls(), respond
    home.set_up()
    yield counted
    counted.released.set()


def test_after_a_kill_no_finished_task_runs_again(home, calls):
    calls.held.add("c")
    server = home.serve()
    started = home.api("POST", "/api/teams/start", {"goal": "Launch"})
    at = f"/api/teams/runs/{started['jobId']}"
    assert (started["status"], len(started["plan"]["tasks"])) == ("paused", 4)
    home.api("POST", at, {})
    until(lambda: calls["c"] and statuses(home.api("GET", at))["b"] == "completed")

    home.kill(server)
    calls.released.set()
    home.serve()

    assert home.wait_for(started["jobId"])["output"] == "Result d"
    assert calls == {None: 1, "a": 1, "b": 1, "c": 2, "d": 1}


def test_a_goal_is_run_browsed_rated_and_exported_by_command(home, calls, model_server, tmp_path):
    write_tree(tmp_path, {"facts.txt": "Sails in Maÿ.\r\n".encode("utf-16"), "logo.png": b"\x89PNG\0\0"})
    assert (
        "logo.png is not a text file"
        in home.cli("team", "run", "Go", "--file", tmp_path / "logo.png", status=1).stderr
    )
    home.cli("team", "library", "save", "launch", "Launch this:", "--type", "session")

    with Receiver() as receiver:
        home.cli("webhooks", "add", "end", receiver.url, "--event", "run.completed")
        done = home.cli("team", "run", "the ferry", "--saved", "launch", "--file", tmp_path / "facts.txt")

    assert (done.stdout, [call.json["type"] for call in receiver.calls]) == ("Result d\n", ["run.completed"])
    assert "c: started by team-designer" in done.stderr
    assert "d: completed" in done.stderr
    assert "Sails in Maÿ." in model_server.requests[-1]["messages"][1]["content"]
    name, *_ = row = home.cli("team", "list").stdout.split()
    assert row[-4:] == ["Launch", "this:", "the", "ferry"]
    home.cli("team", "feedback", name, "Good.", "--rating", 4, "--task", "a")
    assert "Feedback on a: 4 of 5. Good." in home.cli("team", "show", name).stdout
    assert home.cli("team", "files", name, "a.md").stdout == "File a\ufffd[2J\n"
    folder = Path(home.cli("team", "export", name, tmp_path / "out").stdout.strip())
    assert list(folder.parent.iterdir()) == [folder]
    assert read_tree(folder)["a.md"] == "File a\x1b[2J"
    assert sorted(read_tree(folder)) == sorted(home.cli("team", "files", name).stdout.split())
    home.cli("team", "export", name, tmp_path / "out", status=3)


def test_a_plan_is_saved_edited_and_run_by_command(home, calls, model_server, tmp_path):
    saved = tmp_path / "plan.json"
    name = json.loads(home.cli("team", "plan", "Launch", "--save", saved, "--json").stdout)["id"]
    assert (len(json.loads(saved.read_text())["tasks"]), calls) == (4, {None: 1})

    saved.write_text("{")
    assert (
        "plan.json is not JSON, at line 1"
        in home.cli("team", "resume", name, "--plan", saved, status=1).stderr
    )
    saved.write_text(json.dumps(plan(task("x"))), encoding="utf-8-sig")
    home.cli("team", "prompt", name, "writer", "Rhyme.")
    home.cli("team", "say", name, "Be quick.")

    assert home.cli("team", "resume", name, "--plan", saved).stdout == "Result x\n"
    system, context, *_ = (each["content"] for each in model_server.requests[-1]["messages"])
    assert system.startswith("Rhyme.")
    assert "admin, on all: Be quick." in context
    assert home.cli("team", "run", "--plan", saved).stdout == "Result x\n"
    assert "resume does not fit" in home.cli("team", "resume", name, status=3).stderr


def test_an_imported_team_is_approved_and_retried_by_command(home, calls, tmp_path):
    files = {"lead.yaml": "delegation: true", "poet.yaml": "role: Poet", "poet_instructions.txt": "Rhyme."}
    home.cli("team", "import", write_tree(tmp_path / "agents", files))
    assert "  poet " in home.cli("team", "agents").stdout
    (tmp_path / "p.json").write_text(json.dumps(plan(task("a", agent="poet"), task("b", agent="poet"))))
    calls.failing.add("a")

    asked = home.cli("team", "run", "--team", "lead", "--plan", tmp_path / "p.json", "--approvals")
    name = home.cli("team", "list").stdout.split()[0]

    assert f"copydesk team approve|reject {name} b" in asked.stderr
    assert "a: failed" in home.cli("team", "approve", name, "a").stderr
    calls.failing.clear()
    assert "a: completed" in home.cli("team", "retry", name, "a").stderr
    assert "It was rejected." in home.cli("team", "reject", name, "b", status=1).stderr
    assert calls == {"a": 2}
