"""Channels in real processes, with the example of their guide."""

import re
import shutil
import signal
import socket
import stat
from pathlib import Path

import pytest
import urllib3

from copydesk import CopydeskError, LocalServer
from support.services import free_port, until

GUIDE = (Path(__file__).parents[2] / "docs/channels.md").read_text()
[WIRE] = re.findall(r"```python\n(.*?)```", GUIDE, re.DOTALL)


def said_over(port, text):
    with socket.socket(type=socket.SOCK_DGRAM) as wire:
        wire.settimeout(60)
        wire.sendto(text.encode(), ("127.0.0.1", port))
        return wire.recv(2000).decode()


def test_a_channel_waits_for_its_port_runs_once_and_outlives_its_process(home):
    home.set_up(plugin=WIRE)
    home.cli("users", "add", "callers")
    with socket.socket(type=socket.SOCK_DGRAM) as squatter:
        squatter.bind(("127.0.0.1", 0))
        port = squatter.getsockname()[1]
        for setting in (["port", port], ["user", "callers"], ["enabled", "on"]):
            home.cli("channel", "wire", "config", "set", *setting)
        first = home.serve()
        local = LocalServer.find(home.path)
        until(lambda: local.ask("channels")["wire"]["status"]["phase"] == "err")
        assert home.api("GET", "me")["username"] == "admin"
    until(lambda: "phase: on" in local.ask("channel", id="wire", line="status")["text"])
    assert said_over(port, "Hello?") == "Hello?"

    worker = home.spawn("worker")
    until(lambda: "Working for" in worker.log.read_text())
    assert re.search(r"wire +on", home.cli("channel").stdout)
    home.kill(first)
    with pytest.raises(CopydeskError, match="does not answer"):
        local.ask("channels")
    assert LocalServer.find(home.path) is None
    home.cli("channel", "wire", "config", "reload")
    until(lambda: "phase: on" in home.cli("channel", "wire").stdout)
    assert said_over(port, "And now?") == "And now?"


def test_a_secret_that_is_left_out_is_read_from_the_input(home):
    home.set_up(plugin=WIRE)
    assert home.cli("channel", "wire", "config", "set", "pin", input="4711\n").stdout == "pin: ********\n"
    assert home.cli("channel", "wire", "config", "set", "pin", "").stdout == "pin:\n"
    assert "Give pin a value" in home.cli("channel", "wire", "config", "set", "pin", status=1).stderr
    assert "config reload" in home.cli("channel", "wire", "help").stdout
    assert "There is no channel 'fax'" in home.cli("channel", "fax", status=1).stderr


def test_the_local_socket(home, tmp_path):
    home.set_up()
    pointer, killed = home.path / "servers" / f"{home.port}.txt", home.serve()
    left_behind = Path(pointer.read_text())
    home.kill(killed)
    until(lambda: LocalServer.find(home.path) is None)
    server = home.serve()
    address = Path(pointer.read_text())
    assert not left_behind.parent.exists()
    assert stat.S_IMODE(address.parent.stat().st_mode) == 0o700
    assert LocalServer.find(home.path, free_port()) is None
    shutil.copytree(home.path / "servers", tmp_path / "copy/servers")
    assert LocalServer.find(tmp_path / "copy") is None

    local = LocalServer.find(home.path, home.port)
    for request, values in (
        ("_site", {}),
        ("dance", {}),
        ("channel", {"id": 1, "line": ""}),
        ("hello", {"x": ""}),
    ):
        with pytest.raises(CopydeskError, match="does not know that request"):
            local.ask(request, **values)
    link = local.ask("sign_in", page="/copilot")["link"]
    assert urllib3.request("GET", link, redirect=False).headers["Location"] == "/copilot"

    headers = {"Authorization": f"Bearer {local.ask('token')['token']}", "Connection": "close"}

    def status():
        return urllib3.request("GET", f"{local.origin}/api/v1/users", headers=headers).status

    assert status() == 200
    local.close()
    until(lambda: status() == 401)

    server.send_signal(signal.SIGTERM)
    server.wait(60)
    assert (address.parent.exists(), list((home.path / "servers").iterdir())) == (False, [])
