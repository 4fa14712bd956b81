import json
import re
import subprocess
import tomllib
from pathlib import Path

import click
import pytest
from click.testing import CliRunner

from copydesk.config import SETTINGS, Config, load_config
from copydesk_web.app import create_app
from copydesk_web.cli import main, overrides, starting
from support.site import Desk, write_tree

DOCS = Path(__file__).parents[3] / "docs"
PLAIN_COMMAND = """
import click
from copydesk import Subcommand, hookimpl

@click.command()
@click.option("--say")
@click.argument("words", nargs=-1)
def echo(say, words):
    print(say, words, click.get_current_context().meta["settings"])

@hookimpl
def register_commands():
    return [Subcommand(id="echo", summary="Echo.", command=lambda: echo)]
"""


@pytest.fixture
def cli(tmp_path, monkeypatch):
    monkeypatch.setenv("COPYDESK_HOME", str(tmp_path / "home"))

    def invoke(*arguments, status=0):
        result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    invoke.settings = lambda *arguments: {
        name: (each["value"], each["source"])
        for name, each in json.loads(invoke("settings", "--json", *arguments).stdout).items()
    }
    return invoke


def test_flags_beat_variables_which_beat_the_file_and_each_source_is_named(cli, tmp_path, monkeypatch):
    write_tree(tmp_path, {"home/copydesk.toml": 'model = "file"\nhost = "file"\nport = 1\naccess_log = true'})
    monkeypatch.setenv("COPYDESK_HOST", "variable")
    monkeypatch.setenv("COPYDESK_PORT", "2")
    found = cli.settings("--setting", "port=3", "--setting", "allowed-hosts=A.example, b.example")
    assert [
        found[name] for name in ("model", "host", "port", "access_log", "allowed_hosts", "log_level")
    ] == [
        ("file", "copydesk.toml"),
        ("variable", "COPYDESK_HOST"),
        (3, "command line"),
        (True, "copydesk.toml"),
        (["a.example", "b.example"], "command line"),
        ("info", "default"),
    ]
    assert cli("settings", "model", "--setting", "model=").stdout == "\n"
    assert re.search(r"\nhost +COPYDESK_HOST +variable\n", cli("settings").stdout)


@pytest.mark.parametrize(
    "arguments",
    [
        "--Log:Level Debug settings log_level",
        "settings --Log:Level=debug log_level",
        "settings LogLevel --Server:LogLevel debug",
        "--setting log_level=error settings log-level --setting=LOG_LEVEL=debug",
    ],
)
def test_an_override_has_several_spellings_and_places(cli, arguments):
    assert cli(*arguments.split()).stdout == "debug\n"


def test_every_command_takes_overrides():
    def check(command, context):
        assert {"--home", "--setting", "--dev"} <= {name for each in command.params for name in each.opts}
        for name in command.list_commands(context) if isinstance(command, click.Group) else ():
            check(command.resolve_command(context, [name])[1], context)

    with click.Context(main) as context:
        check(main, context)


def test_a_dropped_in_command_takes_them_too_and_keeps_its_own_words(cli, tmp_path):
    write_tree(tmp_path, {"home-dev/plugins/echo.py": PLAIN_COMMAND})
    said = cli("echo", "--say", "--Log:Level", "--Model:Url", "u", "--dev", "--", "--A:B").stdout
    assert said == "--Log:Level ('--A:B',) {'dev': True, 'model_url': 'u'}\n"


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ("--Log:Levl debug", "Did you mean 'log_level'"),
        ("--Log:Level", "--Section:Key VALUE"),
        ("--setting hunter2", "NAME=VALUE"),
        ("--setting home=x", "--home"),
        ("--setting log_format=xml", "one of text, json"),
        ("--setting access_log=perhaps", "on or off"),
        ("--setting trace_percent=101", "from 0 to 100"),
        ("--setting drain_seconds=" + "9" * 5000, "whole number"),
    ],
    ids=range(8),
)
def test_a_bad_override_is_wrong_usage_and_makes_nothing(cli, tmp_path, given, message):
    said = cli("init", *given.split(), status=2).stderr
    assert (message in said, "hunter2" in said, list(tmp_path.iterdir())) == (True, False, [])


def test_no_secret_is_shown(cli):
    given = [f"--setting={name}=hunter2" for name, setting in SETTINGS.items() if not setting.repr]
    assert "hunter2" not in cli("settings", *given).stdout
    url = "postgresql://ann:hunter2@/@db/news?password=hunter2"
    found = cli.settings("--Database:Url", url, "--Update:Url", "https://hunter2@index.example/simple")
    assert found["database_url"][0] == "postgresql://********@db/news?********"
    assert found["update_url"][0] == "https://********@index.example/simple"


def test_init_seeds_a_file_of_comments_and_never_rewrites_it(cli, tmp_path):
    cli("init")
    file = tmp_path / "home/copydesk.toml"
    assert (tomllib.loads(file.read_text()), file.stat().st_mode & 0o777) == ({}, 0o600)
    file.write_text(changed := re.sub(r"(?m)^# (\w+ = )", r"\1", file.read_text()))
    assert list(tomllib.loads(changed)) == list(SETTINGS)
    config = load_config(file.parent)
    assert config == Config(home=file.parent, cache=config.cache, embeddings="off")
    cli("init")
    assert file.read_text() == changed


def test_the_manual_has_every_setting():
    manual = (DOCS / "settings.md").read_text()
    assert [name for name in SETTINGS if f"`{name}`" not in manual] == []


def test_a_development_instance_shares_neither_home_nor_port_nor_database(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("COPYDESK_DATABASE_URL", "postgresql://release")
    found = cli.settings("--dev")
    assert [found[name][0] for name in ("home", "port", "database_url")] == [f"{tmp_path}/home-dev", 5291, ""]
    found = cli.settings("--home", tmp_path, "--dev", "--Server:Port", 5290, "--Database:Url", "sqlite:///d")
    assert [found[name][0] for name in ("home", "port", "database_url")] == [
        str(tmp_path),
        5290,
        "sqlite:///d",
    ]
    monkeypatch.setenv("COPYDESK_DEV", "on")
    assert (load_config().home.name, load_config().port) == ("home-dev", 5291)
    assert (load_config(dev=False).home.name, load_config(dev=False).port) == ("home", 5290)


def test_a_development_instance_is_marked_and_has_its_own_cookie_and_telephone_port(tmp_path):
    seen = {}
    for is_dev in False, True:  # One home, as after a restore: the key alone does not keep them apart.
        with Desk(tmp_path / "home", dev=is_dev) as site:
            page = create_app(site.core).test_client().get("/sign-in")
            telephone = site.core.workbench(site.admin).channel("sip")
            cookie = page.headers["Set-Cookie"].partition("=")[0]
            seen[is_dev] = cookie, "[Dev]" in page.text, telephone.settings()["listenPort"]
            if is_dev:
                telephone.configure({"listenPort": 5060})
                assert telephone.settings()["listenPort"] == 5060
    assert (seen[False][1:], seen[True][1:]) == ((False, 5060), (True, 6071))
    assert seen[False][0] != seen[True][0]


def test_overrides_reach_the_server_that_is_started_for_the_terminal(cli, tmp_path, monkeypatch):
    started = []

    class Server:
        def __init__(self, command, **_):
            started.append(command)

        def communicate(self, timeout):
            pass

    monkeypatch.setattr(starting, "_has_terminal", lambda: True)
    monkeypatch.setattr(starting, "_is_served", lambda *_: bool(started))
    monkeypatch.setattr(starting, "installed", lambda _: click.Command("ui", callback=lambda port: None))
    monkeypatch.setattr(subprocess, "Popen", Server)
    cli("--dev", "--Log:Format", "json", "--setting", "model=a=b c")
    with main.make_context("copydesk", started[0][started[0].index("--headless") :]) as context:
        assert overrides.given(context) == {"dev": True, "log_format": "json", "model": "a=b c"}
        assert context.meta["home"] == tmp_path / "home-dev"
    assert "keeps its own settings" in cli("--Log:Format", "json", status=1).stderr
