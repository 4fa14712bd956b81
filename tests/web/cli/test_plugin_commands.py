"""The commands that plugins add, and runs that they or `copydesk run` see through."""

import json
import os
import pty
import subprocess

import pytest
from click.testing import CliRunner

from copydesk.definitions.secrets import MASK
from copydesk.runs.service import Runs
from copydesk_web.cli import main
from support.processes import COPYDESK
from support.receiver import Receiver
from support.site import write_tree

PLUGIN = """
from uuid import UUID

from copydesk import InvalidInput, Subcommand, Workflow, hookimpl

def work(flow):
    flow.step("write", lambda step: step.content.create(f"/{flow.id}", {}).path, logged=True)
    flow.notify("written", "It is written.")
    if not (orders := flow.orders()):
        flow.wait("go on", "Shall I?", ["yes", "not yet"], approval=flow.prompt == "ask")
    if orders[-1].value != "yes":
        raise InvalidInput("Refused.")

def crew():
    import click
    from copydesk_web import kit

    @click.group(cls=kit.Group)
    def crew():
        pass

    @crew.command()
    @click.argument("kind")
    @click.argument("aliases", nargs=-1)
    def export(kind, aliases):
        kit.print_json(kit.artifacts(kind, aliases))

    @crew.command()
    @click.argument("order", required=False)
    def start(order):
        runs = kit.workbench().runs
        run = runs.start("worker", {})

        def follow(run):
            kit.see_through(
                run,
                on_event=lambda event: kit.show(event["type"]),
                report=lambda: kit.show(f"Now {runs.get(UUID(run['id']))['status']}."),
            )

        follow(run)
        if order:
            follow(runs.order(run, "go on", order))

    return crew

@hookimpl
def register_commands():
    return [Subcommand(id="crew", summary="Put a crew to work.", command=crew)]

@hookimpl
def register_workflows():
    return [Workflow(id="work", name="Work", run=work, scopes=("content-write",), uses_model=False)]

@hookimpl
def register_agents():
    config = {"$type": "orchestrated", "workflowId": "work"}
    return [{"alias": "worker", "name": "Worker", "agentType": "orchestrated", "config": config}]
"""


def offering(name, command):
    return (
        "import click\nfrom copydesk import Subcommand, hookimpl\n@hookimpl\ndef register_commands():\n"
        f"    return [Subcommand(id={name!r}, summary='Says hello.', command=lambda: {command})]"
    )


HELLO = "click.Command('hello', callback=lambda: print('Hello.'))"


@pytest.fixture
def cli(site):
    """In this process, given the text of a plugin in the home."""

    def invoke(plugin, *arguments, status=0):
        home = write_tree(site.core.config.home, {"plugins/extra.py": plugin})
        result = CliRunner().invoke(main, ["--home", str(home), *arguments], catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return invoke


def test_a_command_in_the_home_is_found_wherever_the_home_is_named(site, cli):
    home = str(site.core.config.home)

    assert "  commands: crew\n" in cli(PLUGIN, "plugins", "list").stdout
    assert "crew [OPTIONS] COMMAND" in cli(PLUGIN, "crew", "--help").stdout
    for words in ["crew", "--home", home, "export", "agent"], ["crew", "export", "agent", f"--home={home}"]:
        assert CliRunner().invoke(main, words).stdout == "{}\n"
    assert "No such command 'crow'" in cli(PLUGIN, "crow", status=2).stderr


def test_installed_commands_are_in_the_help_and_a_broken_one_harms_no_other(home, tmp_path):
    entries = "[copydesk.commands]\nbroken = broken\nexiting = exiting\nhello = hello\nlater = later\n"
    files = {
        "extras-1.dist-info/METADATA": "Name: extras\nVersion: 1\n",
        "extras-1.dist-info/entry_points.txt": entries,
        "broken.py": "raise RuntimeError",
        "exiting.py": "raise SystemExit(1)",
        "hello.py": offering("hello", HELLO),
        "later.py": offering("hello", "None"),
    }
    home.env["PYTHONPATH"] = str(write_tree(tmp_path / "installed", files))

    assert ["hello", "Says", "hello."] in map(str.split, home.cli("--help").stdout.splitlines())
    assert home.cli("hello").stdout == "Hello.\n"


@pytest.mark.parametrize(
    ("plugin", "status", "reason"),
    [
        (offering("hello", "1 / 0"), 1, "hello cannot be run: ZeroDivisionError"),
        (offering("hello", "None"), 1, "must return a kit.Command"),
        (offering("Hello!", HELLO), 2, "must be small letters"),
        ("def (", 2, "was skipped: SyntaxError"),
    ],
    ids=["raises", "no command", "bad id", "bad plugin"],
)
def test_a_broken_command_says_why(cli, plugin, status, reason):
    assert reason in cli(plugin, "hello", status=status).stderr


def test_a_built_in_command_keeps_its_name(cli):
    plugin = offering("runs", HELLO)

    assert cli(plugin, "runs", "list").output == "There are no runs.\n"
    assert "'runs' of the plugin" in cli(plugin, "plugins", "list", status=1).stderr


def test_artifacts_are_those_of_a_deploy_and_hold_no_secret(site, cli):
    settings = {"endpoint": "http://127.0.0.1:9/v1", "apiKey": "sk-a-literal-key"}
    site.define("connection", "cloud", providerId="openai", settings=settings)

    text = cli(PLUGIN, "crew", "export", "connection", "CLOUD").stdout

    ((alias, artifact),) = json.loads(text).items()
    assert (alias, artifact["kind"], artifact["storedSecrets"]) == ("cloud", "connection", ["apiKey"])
    assert ("sk-a" in text, MASK in text) == (False, False)
    assert "no agent 'nobody'" in cli(PLUGIN, "crew", "export", "agent", "nobody", status=1).stderr
    assert "no kind of definition" in cli(PLUGIN, "crew", "export", "opera", "tosca", status=1).stderr


def test_a_command_sees_a_run_through_in_its_own_words_and_sends_its_webhooks(home):
    home.set_up(plugin=PLUGIN)
    with Receiver() as receiver:
        events = ["--event", "run.notice", "--event", "run.completed"]
        secret = home.cli("webhooks", "add", "hook", receiver.url, *events).stdout.strip()

        done = home.cli("crew", "start", "yes")

    assert done.stdout.splitlines() == [
        *["run.running", "step.ended", "notice", "run.waiting", "Now waiting."],
        *["run.running", "run.completed", "Now completed."],
    ]
    assert "To review: copydesk changes show" in done.stderr.splitlines()[-1]
    assert [(call.json["type"], call.is_signed_with(secret)) for call in receiver.calls] == [
        ("run.notice", True),
        ("run.completed", True),
    ]
    assert home.cli("webhooks", "log", "hook").stdout.split()[-3:] == ["run.notice", "Worker", "sent"]
    assert "Error: Refused." in home.cli("crew", "start", "no", status=1).stderr


def test_a_command_misses_nothing_that_a_server_did_before_it_looked(site, cli, monkeypatch):
    start = Runs.start

    def start_and_finish(runs, *arguments):
        run = start(runs, *arguments)
        site.finish(run)
        return run

    site.add_workflow(lambda flow: flow.emit("early"), "worker")
    monkeypatch.setattr(Runs, "start", start_and_finish)

    told = cli(PLUGIN, "crew", "start").stdout.splitlines()

    assert told == ["run.running", "early", "run.completed", "Now completed."]


@pytest.mark.parametrize(
    ("approval", "choices", "answer"),
    [
        (False, [], "TEXT"),
        (False, ["yes", "not yet"], "yes|'not yet'"),
        (True, ["yes", "no"], "yes|no --name 'go on'"),
    ],
)
def test_a_waiting_run_says_how_to_answer_it(site, cli, approval, choices, answer):
    site.add_workflow(lambda flow: flow.wait("go on", "Shall I?", choices, approval=approval))
    run_id = site.run("flow")["id"]

    assert cli("", "runs", "show", run_id).stderr == (
        f"The run asks: Shall I?\nAnswer with: copydesk runs answer {run_id[:8]} {answer}\n"
    )


def test_a_run_that_was_waiting_is_carried_out_once_a_terminal_answers(home):
    home.set_up(plugin=PLUGIN)
    begun = home.cli("run", "worker", "ask", "--json")
    run_id = json.loads(begun.stdout)["id"]
    keyboard, terminal = pty.openpty()
    os.write(keyboard, b"yes\n")

    command = [COPYDESK, "runs", "resume", run_id]
    done = subprocess.run(command, env=home.env, stdin=terminal, capture_output=True, timeout=120, check=True)
    os.close(keyboard)
    os.close(terminal)

    assert "Notice: It is written." in begun.stderr
    assert b"Shall I? (yes, not yet)" in done.stderr
    assert json.loads(home.cli("runs", "show", run_id, "--json").stdout)["status"] == "completed"
