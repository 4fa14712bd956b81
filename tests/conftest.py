import os
import signal
import uuid

import pytest
from hypothesis import settings

from copydesk_web.app import create_app
from support import postgres
from support.browser import Visitor, chromium
from support.model_server import ModelServer
from support.processes import Home
from support.site import Desk

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# A shell's background job ignores Ctrl-C, and so would every command that a test starts and interrupts.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True)
def own_settings(monkeypatch):
    """Keeps the developer's own site and keys out of every test."""
    for name in list(os.environ):
        if name.startswith("COPYDESK_") and not name.startswith(("COPYDESK_CACHE", "COPYDESK_TEST_")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("COPYDESK_EMBEDDINGS", "off")


@pytest.fixture(scope="session")
def postgres_server():
    with postgres.running() as server:
        yield server


@pytest.fixture(params=["sqlite", "postgres"])
def database_url(request):
    if request.param == "sqlite":
        return ""
    return request.getfixturevalue("postgres_server").new_database(f"test_{uuid.uuid4().hex}")


@pytest.fixture
def site(tmp_path):
    with Desk(tmp_path / "home") as opened:
        yield opened


@pytest.fixture
def any_site(tmp_path, database_url):
    """A site on each database in turn."""
    with Desk(tmp_path / "home", database_url=database_url) as opened:
        yield opened


@pytest.fixture
def model_server():
    with ModelServer() as server:
        yield server


@pytest.fixture
def home(tmp_path, model_server):
    """A home for real processes, not yet set up, whose model is `model_server`."""
    with Home(tmp_path / "home", model_server.url) as made:
        yield made


@pytest.fixture
def app(site):
    return create_app(site.core)


@pytest.fixture
def client_for(site, app):
    def connect(username):
        client = app.test_client()
        token = site.core.accounts.create_token(site.admin, username)
        client.environ_base["HTTP_AUTHORIZATION"] = f"Bearer {token}"
        return client

    return connect


@pytest.fixture(scope="module")
def browser():
    with chromium() as opened:
        yield opened


@pytest.fixture
def visit(site, app, browser):
    """Opens a page in Chromium as a user. The test fails if the console shows an error."""
    with Visitor(site.core, app, browser) as visitor:
        yield visitor
    assert visitor.errors == []
