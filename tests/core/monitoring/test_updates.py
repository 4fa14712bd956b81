import importlib.metadata
import logging
import threading

import pytest
from click.testing import CliRunner
from dulwich import porcelain
from dulwich.server import DictBackend
from dulwich.web import HTTPGitApplication
from werkzeug.serving import make_server
from werkzeug.wrappers import Request, Response

from copydesk.config import Config
from copydesk.monitoring import logs, updates
from copydesk_web.cli import main
from copydesk_web.cli.updates import look_in_background
from support.services import free_port, until

OWN = importlib.metadata.version("copydesk")
INDEX = """<a href="../../f/copydesk-0.0.9.tar.gz">old</a>
<a href="/f/copydesk-90.9.0-py3-none-any.whl">a</a><a href="/f/copydesk-90.10.0.tar.gz#sha256=0">b</a>
<a href="/f/copydesk-91.0.0rc1-py3-none-any.whl">c</a><a href="/f/copydesk-92.0.tar.gz" data-yanked>d</a>
<a href="/f/copydesk_more-93.0.tar.gz">e</a><a>f</a>"""


@pytest.fixture
def remote(monkeypatch):
    """Serves its `app` on loopback, and keeps the requests."""

    def app(environ, start_response):
        server.asked.append(Request(environ))
        return server.answer(environ, start_response)

    monkeypatch.setenv("no_proxy", "127.0.0.1")
    server = make_server("127.0.0.1", 0, app)
    server.asked, server.answer, server.url = [], Response(INDEX), f"http://127.0.0.1:{server.port}"
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    yield server
    server.shutdown()


@pytest.fixture
def check(tmp_path):
    def run(address, status=0):
        result = CliRunner().invoke(
            main, ["check-update", "--home", tmp_path / "home", "--Update:Url", address]
        )
        assert (result.exit_code, (tmp_path / "home").exists()) == (status, False), result.output
        return result.output

    return run


def test_an_index_gives_its_newest_final_release(remote, check):
    address = f"{remote.url}/simple/".replace("//", "//ann:p%40ss@", 1)
    assert check(address) == f"Copydesk 90.10.0 is available. This is {OWN}.\n"
    [asked] = remote.asked
    assert (asked.path, asked.authorization.password) == ("/simple/copydesk/", "p@ss")
    remote.answer = Response(f'<a href="copydesk-{OWN}.tar.gz"></a>')
    assert check(f"{remote.url}/simple/copydesk") == "This is the newest release.\n"


def test_a_repository_gives_its_newest_tag(remote, check, tmp_path):
    with porcelain.init(tmp_path / "repository") as repository:
        commit = porcelain.commit(
            repository, b"A", author=b"A <a@example.com>", committer=b"A <a@example.com>"
        )
        for name in b"tags/v90.2.0", b"tags/90.1", b"tags/v91.0.0-rc1", b"heads/v92.0":
            repository.refs[b"refs/" + name] = commit
        remote.answer = HTTPGitApplication(DictBackend({"/copydesk.git": repository}))
        for address in f"{remote.url}/copydesk.git", (tmp_path / "repository").as_uri():
            assert check(f"git+{address}").startswith("Copydesk 90.2.0 is available.")


def test_each_failure_is_explained(remote, check, tmp_path, monkeypatch):
    assert "nowhere to ask" in check("off", 1)
    assert "must start with" in check("ftp://127.0.0.1", 1)
    assert "no git repository" in check(f"git+{tmp_path.as_uri()}", 1)
    assert "cannot be reached" in check(f"http://127.0.0.1:{free_port()}", 1)
    monkeypatch.setattr(updates, "MAX_ANSWER_BYTES", 100)
    for remote.answer, message in (
        (Response(status=302, headers={"Location": "/elsewhere"}), "redirects to"),
        (Response(b"\xff<a"), "lists no release"),
        (Response(INDEX), "more than"),
    ):
        assert message in check(remote.url, 1)
    assert len(remote.asked) == 3


def test_the_check_at_start_reports_on_the_console_and_leaves_the_home_alone(remote, tmp_path, capsys):
    said = []

    def report(notice):
        logging.getLogger(logs.CONSOLE_ONLY).warning(notice)
        said.append(notice)

    with logs.logging_for(Config(home=tmp_path), to_console=True):
        for address in "", "OFF", remote.url:
            look_in_background(Config(home=tmp_path, update_url=address), report)
        until(lambda: said and all(each.name != "update check" for each in threading.enumerate()))
    assert (len(said), len(remote.asked), "90.10.0 is available" in capsys.readouterr().err) == (1, 1, True)
    assert [file for file in tmp_path.iterdir() if "90.10.0" in file.read_text()] == []
