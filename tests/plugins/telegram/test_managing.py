import contextlib
import subprocess
import sys

import pytest
from click.testing import CliRunner

from copydesk import CopydeskError, InvalidInput, LocalServer, NotFound, Unavailable
from copydesk.channels import commands
from copydesk_web.cli import channels as cli
from copydesk_web.local_socket import listening
from support.channels import running
from support.services import until
from support.telegram import USER


def test_it_is_set_up_and_used_through_the_local_socket(site, telegram, ann):
    site.core.worker.start()
    with listening(site.core), contextlib.closing(LocalServer.find(site.core.config.home)) as server:

        def tell(line):
            return server.ask("channel", id="telegram", line=line)["text"]

        offered = server.ask("channels")["telegram"]
        assert (offered["status"]["phase"], offered["secrets"]) == ("off", ["pin", "apiHash", "botToken"])
        assert [each["name"] for each in offered["commands"] if each["isSecret"]] == ["login-code"]

        for key, value in {"Enabled": "on", "user": "guest", **USER}.items():
            tell(f"config set {key} {value}")
        until(lambda: "phase: code" in tell("status"))
        with pytest.raises(CopydeskError, match="not the code"):
            tell("login-code 1")
        assert tell("login-code 52001") == "Signed in as @desk."
        tell("allow @ann")
        assert ann.asks("Hello") == "Re: Hello"
        assert "apiHash: ********" in tell("config")

        tell("config set enabled off")
        until(lambda: not telegram.senders)
    assert telegram.codes == ["52001"]


def test_the_command_line_takes_the_code_unseen(site, telegram, monkeypatch):
    monkeypatch.setattr(cli, "open_site", lambda: (site.core, site.admin))
    with running(site, "telegram", "code", **USER):
        done = CliRunner().invoke(cli.channel, ["telegram", "login-code"], input="52001\n")
    assert (done.exit_code, done.output) == (0, "Signed in as @desk.\n")


def test_the_list_is_changed_while_the_channel_is_off(desk, command):
    assert "can change hands" in command("allow @Ann")
    assert "Set `user` too" in command("allow 123")
    assert command("allow @ANN = Guest").startswith("@ann may talk, as guest.")
    assert desk.settings()["allowedUsers"] == ["123", "@ann=guest"]

    desk.configure({"pin": "4711"})
    assert "can enrol again" in command("disallow @aNN")
    with pytest.raises(NotFound, match="@ann is not listed"):
        command("disallow @ann")
    with pytest.raises(NotFound, match="no user 'nobody'"):
        command("allow 123=nobody")
    assert desk.settings()["allowedUsers"] == ["123"]


def test_signing_in_needs_the_channel_on_and_its_code_is_a_secret(desk, command):
    assert commands.lacks_secret(desk.channel, "login-code")
    with pytest.raises(Unavailable, match="switched off"):
        command("login-code 52001")


def test_bad_input_gets_its_cure(command):
    cures = {f"allow {who}": "id or an @username" for who in ("ann", "+4477", "-100", "@a b", "1=", "*")} | {
        "config set allowedUsers 1, hush": "id or an @username",
        "config set apiId 99999999999": "my.telegram.org",
        "config set phoneNumber 07700 900123": "country's code",
        "config set botToken hush": "@BotFather",
    }
    for line, cure in cures.items():
        with pytest.raises(InvalidInput, match=cure) as refusal:
            command(line)
        assert "hush" not in refusal.value.message


def test_it_has_no_route(app):
    assert [rule.rule for rule in app.url_map.iter_rules() if "telegram" in rule.rule.lower()] == []


def test_telethon_is_not_loaded_until_it_is_switched_on():
    check = "import sys, copydesk_plugins.telegram; sys.exit('telethon' in sys.modules)"
    subprocess.run([sys.executable, "-c", check], check=True)
