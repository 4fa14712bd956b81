"""Plain `copydesk`, in a real terminal and without one."""

import os
import shlex
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import threading

import pytest

from copydesk import LocalServer
from support.model_server import obey
from support.processes import COPYDESK
from support.services import free_port, missing, until


class Tmux:
    def __init__(self, socket_path):
        self._command = ["tmux", "-u", "-f", os.devnull, "-S", socket_path]

    def __call__(self, *arguments, env=None):
        return subprocess.run([*self._command, *arguments], env=env, capture_output=True, text=True).stdout

    def open(self, home, *arguments):
        line = f'{shlex.join(map(str, [COPYDESK, *arguments]))}; echo "Exit status $?"; read _'
        self("new-session", "-d", "-x", "80", "-y", "24", "sh", "-c", line, env=home.env)

    def sees(self, text):
        try:
            until(lambda: text in " ".join(self("capture-pane", "-pJ").split()), 120)
        except AssertionError:
            pytest.fail(f"{text!r} is not in:\n{self('capture-pane', '-p')}")

    def enter(self, text):
        self("send-keys", "-l", text)
        self("send-keys", "Enter")

    def ui_process(self):
        shell = self("display-message", "-p", "#{pane_pid}").strip()
        return int(subprocess.check_output(["pgrep", "-P", shell]))


@pytest.fixture
def tmux():
    for program in ("tmux", "pgrep"):
        if not shutil.which(program):
            missing(program)
    with tempfile.TemporaryDirectory() as folder:  # A socket's path must be short.
        own = Tmux(f"{folder}/tmux")
        yield own
        own("kill-server")


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def test_it_sets_a_new_home_up_and_its_server_ends_with_it(home, tmux, model_server):
    tmux.open(home, "--port", home.port)
    tmux.sees("default · assistant")
    tmux("send-keys", "/agent web-agent", "Enter", "Say **thiz", "BSpace", "s** back", "Enter")
    tmux.sees("Say this back")
    assert "fetch_page" in str(model_server.requests[0]["tools"])  # Fast typing keeps its order.
    tmux.enter("/changes")
    tmux.sees("Nothing waits for review.")
    tmux.enter("/exit")
    tmux.sees("Exit status 0")
    assert not is_listening(home.port)


@pytest.mark.parametrize("ending", ["closed", "killed"])
def test_its_server_also_ends_if_the_terminal_is_closed_or_the_ui_killed(served, tmux, ending):
    tmux.open(served, "--port", port := free_port())
    tmux.sees("default · assistant")
    if ending == "closed":
        tmux("kill-server")
    else:
        os.kill(tmux.ui_process(), signal.SIGKILL)
    until(lambda: not is_listening(port))


def test_it_attaches_outlasts_a_restart_and_leaves_the_server_running(home, tmux, model_server):
    server = home.spawn("--tui", "--port", home.port)
    until(lambda: "/sign-in/" in server.log.read_text())
    assert "There is no terminal, so this only serves." in server.log.read_text()
    del home.env["COPYDESK_HOME"]
    home.env["XDG_DATA_HOME"] = str(home.path.parent / "elsewhere")
    tmux.open(home, "--home", home.path)
    tmux.sees(home.origin)
    killed = threading.Event()
    model_server.respond = lambda request: killed.wait(120) and obey(request)
    tmux.enter("Cut off")
    until(lambda: model_server.requests)
    home.kill(server)
    killed.set()
    tmux.sees("The server has gone.")
    home.spawn("--headless", "--home", home.path, "--port", home.port)
    tmux.sees("Attached again")
    tmux.enter("Still **here**")
    tmux.sees("Still here")
    tmux("send-keys", "C-c", "C-c")
    tmux.sees("Exit status 0")
    LocalServer.find(home.path).close()


def test_a_port_that_something_else_holds_is_a_clear_error(served, tmux):
    with socket.create_server(("127.0.0.1", 0)) as other:
        tmux.open(served, "--port", port := other.getsockname()[1])
        tmux.sees("Exit status 1")
    tmux.sees(f"Error: 127.0.0.1:{port} cannot be served")
    tmux.sees("Choose another --port")


def test_wrong_usage_says_what_to_do(home):
    assert (
        "either --headless or --tui" in home.cli("--headless", "--tui", "--port", home.port, status=2).stderr
    )
    assert "go after it" in home.cli("--port", home.port, "runs", "list", status=2).stderr
    assert "needs a terminal" in home.cli("terminal", status=1).stderr


def test_the_ui_imports_nothing_of_the_server():
    code = (
        "import sys, copydesk_web.cli.starting, copydesk_plugins.terminal.app\n"
        "copydesk_web.cli.starting.installed('terminal')\n"
        "print({'flask', 'sqlalchemy', 'copydesk.site', 'copydesk_web.kit'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
