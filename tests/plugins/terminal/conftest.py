import functools
from pathlib import Path

import pytest

from plugins.terminal.terminal_user import seated
from support.model_server import ModelServer, obey
from support.processes import Home

PLUGIN = Path(__file__).with_name("terminal_site.py").read_text()


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture(autouse=True)
def own_desk(monkeypatch, tmp_path):
    """In English and an empty folder, with a browser that only notes what it is to open."""
    browser = tmp_path / "browser"
    browser.write_text(f'#!/bin/sh\necho "$1" >> {tmp_path}/opened\n')
    browser.chmod(0o700)
    monkeypatch.setenv("BROWSER", str(browser))
    monkeypatch.setenv("LANGUAGE", "en")
    (tmp_path / "folder").mkdir()
    monkeypatch.chdir(tmp_path / "folder")


@pytest.fixture
def opened(tmp_path):
    return lambda: (tmp_path / "opened").read_text().split() if (tmp_path / "opened").exists() else []


@pytest.fixture(scope="session")
def terminal_server(tmp_path_factory):
    with ModelServer() as model, Home(tmp_path_factory.mktemp("terminal") / "home", model.url) as home:
        own = ("COPYDESK_HOME", "COPYDESK_MODEL_URL", "COPYDESK_MODEL", "COPYDESK_EMBEDDINGS")
        home.env = {key: value for key, value in home.env.items() if key in own or "COPYDESK_" not in key}
        home.model = model
        home.set_up(plugin=PLUGIN)
        home.serve()
        yield home


@pytest.fixture
def served(terminal_server):
    """All tests share this site, so each leaves nothing waiting in it."""
    home = terminal_server
    home.model.respond = obey
    (home.path / "terminal-history.jsonl").unlink(missing_ok=True)
    yield home
    for each in home.api("GET", "runs?status=waiting")["items"]:
        home.api("POST", f"runs/{each['id']}/cancel")
    for each in home.api("GET", "change-sets?status=pending")["items"]:
        home.api("POST", f"change-sets/{each['id']}/reject")


@pytest.fixture
def sit(served):
    return functools.partial(seated, served)
