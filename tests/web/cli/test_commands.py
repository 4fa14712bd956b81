import json
import re
import socket
import subprocess
import sys

import pytest
import urllib3
from click.testing import CliRunner

from copydesk.providers import model
from copydesk_web.cli import main
from support.model_server import order
from support.services import free_port
from support.site import read_tree, write_tree

FILES = {"a.md": "---\ntitle: Kite\n---\nKite is at /Kite/ \x1b[2J.\n", "b.md": "Fly Kite.\n"}


@pytest.fixture
def cli(tmp_path, model_server, monkeypatch):
    """The commands, in this process."""
    monkeypatch.setattr(model, "FIRST_DELAY_SECONDS", 0.001)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COPYDESK_MODEL_URL", model_server.url)
    monkeypatch.setenv("COPYDESK_MODEL", "m")

    def invoke(*arguments, status=0):
        result = CliRunner().invoke(main, ["--home", "home", *map(str, arguments)], catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    invoke("init")
    invoke("content", "import", write_tree(tmp_path / "pages", FILES))
    return invoke


def test_the_whole_job(cli, tmp_path):
    assert cli("rename", "Kite", "Wren", "--dry-run").stdout.startswith("/a\n/b\nDry run: 2 pages")
    assert "No page matches contains:kite. Case matters." in cli("rename", "kite", "Wren").stderr
    renamed = cli("rename", "Kite", "Wren")
    assert "/a: Left alone in body, line 1" in renamed.stdout
    set_id = re.search(r"changes show (\S+)", renamed.stderr)[1]
    assert set_id in cli("changes", "list").stdout
    shown = cli("changes", "show", set_id[:6]).stdout
    assert ("Fly [-Kite-]{+Wren+}." in shown, "\x1b" in shown + renamed.stdout) == (True, False)

    title = json.loads(cli("changes", "show", set_id, "--json").stdout)["changes"][0]
    cli("changes", "amend", set_id, title["id"][:8], "The Wren")
    cli("changes", "leave-out", set_id, "/b")
    assert cli("changes", "apply", set_id).stdout.startswith("Applied 2 changes.")
    assert cli("content", "search", "wren").stdout == "/a  The Wren\n"
    cli("content", "export", "pages")
    assert read_tree(tmp_path / "pages") == FILES | {
        "a.md": "---\ntitle: The Wren\n---\nWren is at /Kite/ \x1b[2J.\n"
    }
    cli("changes", "undo", set_id)
    cli("content", "export", "pages")
    assert read_tree(tmp_path / "pages") == FILES


def test_a_run_that_applies_at_once_says_how_its_changes_stand(cli, tmp_path):
    agent = json.loads(cli("agents", "show", "renamer").stdout) | {"applyAtOnce": True}
    cli("agents", "put", write_tree(tmp_path, {"agent.json": json.dumps(agent)}) / "agent.json")
    done = cli("rename", "Fly", "Sail", "--json")
    run = json.loads(done.stdout)
    assert f"Applied 1 change. To undo: copydesk changes undo {run['changeSetId']}" in done.stderr
    cli("changes", "undo", run["changeSetId"])
    assert "Staged 1 change, since undone." in cli("runs", "show", run["id"]).stderr


def test_a_conflict_exits_3_and_names_the_place(cli, tmp_path):
    first, second = (
        json.loads(cli("rename", "Fly", new, "--json").stdout)["changeSetId"] for new in ("Sail", "Row")
    )
    cli("changes", "apply", first)
    refused = cli("changes", "apply", second, "--json", status=3)
    assert ("/b (body)" in refused.stderr, json.loads(refused.stdout)["conflicts"][0]["path"]) == (True, "/b")
    cli("changes", "amend", second, "/b", "Row Kite.\n", "--overwrite")
    cli("changes", "apply", second)
    write_tree(tmp_path / "pages", {"b.md": "Drop Kite.\n"})
    for direction in "import", "export":
        assert "--prefer files" in cli("content", direction, "pages", status=3).stderr


def test_a_reply_goes_to_standard_output_and_failures_are_listed_and_retried(cli, model_server):
    assert cli("run", "assistant", "Hello there").stdout == "Hello there\n"
    obey = model_server.respond
    model_server.respond = lambda request: 400 if "/b" in json.dumps(request["messages"]) else obey(request)
    swept = cli("run", "assistant", order("set_field", path="{{path}}", field="x", value=1), "--each", "all")
    assert ("Failed /b: " in swept.stderr, swept.stdout) == (True, "2 pages: 1 done, 1 failed, 0 skipped.\n")
    model_server.respond = obey
    run_id = re.search(r"runs retry (\w+)", swept.stderr)[1]
    assert (
        cli("runs", "retry", run_id).stdout
        == cli("runs", "show", run_id).stdout
        == "2 pages: 2 done, 0 failed, 0 skipped.\n"
    )
    assert cli("runs", "list").stdout.count("completed") == 2


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["run", "describr"], 1, "Did you mean 'describer'?"),
        (["run", "assistant"], 1, "needs a prompt"),
        (["run", "assistant", "Hi", "--each", "within:/a"], 1, "under:/path"),
        (["run", "assistant", "Hi", "--limit", "0"], 2, "--limit"),
        (["rename", "", "x"], 1, "Error: "),
        (["changes", "apply", "nonsense"], 1, "names no change set"),
        (["content", "import", "nowhere"], 1, "nowhere cannot be read as a folder"),
        (["content", "export", "pages/a.md"], 1, "cannot be read as a folder"),
        (["token", "create", "nobody"], 1, "no user 'nobody'"),
        (["changes", "list", "--home", "elsewhere"], 1, "Run `copydesk init`"),
    ],
)
def test_bad_input_gets_a_message_that_names_the_cure(cli, arguments, status, message):
    result = cli(*arguments, status=status)
    assert (message in result.stderr, result.stdout) == (True, "")


def test_a_wrong_key_or_a_dead_server_is_named(cli, model_server, monkeypatch):
    model_server.respond = lambda request: 401
    assert "key" in cli("run", "describer", status=1).stderr
    dead = f"http://127.0.0.1:{free_port()}/v1"
    monkeypatch.setenv("COPYDESK_MODEL_URL", dead)
    cli("init")
    run = json.loads(cli("run", "assistant", "Hi", "--json", status=1).stdout)
    assert (run["error"]["code"], "127.0.0.1" in run["error"]["message"]) == ("unreachable", True)


def test_skipped_files_and_broken_plugins_are_reported(cli, tmp_path):
    write_tree(
        tmp_path, {"pages/bad.md": "---\na: [\n---\n", "pages/logo.png": "", "home/plugins/bad.py": "1 / 0"}
    )
    told = cli("content", "import", "pages").stderr
    assert all(
        part in told
        for part in ("Skipped bad.md: ", "ignored: logo.png", "bad.py was skipped: ZeroDivisionError")
    )


def test_help_imports_nothing_heavy():
    code = (
        "import sys, copydesk_web.cli; print({'copydesk', 'flask', 'rich', 'sqlalchemy'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_serve_prints_a_link_that_opens_what_waits_for_review(home):
    home.cli("init", "--sample")
    set_id = json.loads(home.cli("rename", "Shedbook", "Loanbook", "--json").stdout)["changeSetId"]
    link = re.search(r"http\S+/sign-in/\S+", home.serve().log.read_text())[0]
    assert urllib3.request("GET", link, redirect=False).headers["Location"] == f"/change-sets/{set_id}"


def test_serve_explains_why_it_cannot_start(home):
    assert "Run `copydesk init`" in home.cli("serve", "--port", home.port, status=1).stderr
    with socket.create_server(("127.0.0.1", home.port)):
        said = home.cli("serve", "--port", home.port, status=1).stderr
    assert "(Address already in use). Choose another --port" in said
