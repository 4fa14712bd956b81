import csv
import functools
import gc
import os
import signal

import argon2
import pytest
from hypothesis import settings

from copydesk.config import Config
from copydesk.site import Site
from copydesk_web.app import create_app
from support import postgres, tiers, warmth
from support.browser import Visitor, chromium
from support.forking import Forker
from support.model_server import ModelServer
from support.processes import Home
from support.site import Desk

SITE_FIXTURES = {"any_site", "any_production", "open_site"}

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# A shell's background job ignores Ctrl-C, and so would every command that a test starts and interrupts.
signal.signal(signal.SIGINT, signal.default_int_handler)

warmth.share_statements()
warmth.share_routes()
warmth.share_trusted_certificates()
# A real hash takes a fifth of a second, on purpose. The tests' own processes still make those.
argon2.PasswordHasher = functools.partial(argon2.PasswordHasher, time_cost=1, memory_cost=64, parallelism=1)


def pytest_configure(config):
    config.addinivalue_line("markers", "cold: its processes start from nothing, as a user's do")
    config.addinivalue_line("markers", "heavy: only `scripts/test --all` runs it")


@pytest.hookimpl(wrapper=True)
def pytest_collection_modifyitems(config, items):
    for test in filter(tiers.is_heavy, items):
        test.add_marker("heavy")
    yield
    if hasattr(config, "workerinput"):
        items[:] = tiers.slow_files_first(items)


@pytest.hookimpl(wrapper=True)
def pytest_collection():
    """What is imported stays, so the garbage collector need never look through it."""
    gc.disable()
    try:
        return (yield)
    finally:
        gc.freeze()
        gc.set_threshold(20_000, 10, 10)
        gc.enable()


@pytest.fixture(scope="session", autouse=True)
def warm(tmp_path_factory):
    """The home that the others copy is made here, where no test has patched anything."""
    os.environ[warmth.TEMPLATES] = str(tmp_path_factory.mktemp("templates"))
    warmth.share_templates()
    with Desk(tmp_path_factory.mktemp("first")) as site:
        create_app(site.core)
    gc.freeze()


@pytest.fixture(scope="session")
def forker():
    with Forker() as installed:
        yield installed


@pytest.fixture(autouse=True)
def quick_starts(request, forker):
    forker.is_on = not request.node.get_closest_marker("cold")


@pytest.fixture(autouse=True)
def own_csv_limit():
    """Some tests call directly what sets it for a child process."""
    limit = csv.field_size_limit()
    yield
    csv.field_size_limit(limit)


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


@pytest.fixture(scope="session")
def postgres_template(postgres_server, tmp_path_factory):
    """The name of a database that is as `init` leaves it."""
    url = postgres_server.new_database("new_site")
    Site(Config(home=tmp_path_factory.mktemp("template"), database_url=url), create=True).close()
    return "new_site"


@pytest.fixture
def empty_postgres_url(postgres_server):
    with postgres_server.passing_database() as url:
        yield url


@pytest.fixture
def postgres_url(postgres_server, postgres_template):
    """A database that is as `init` leaves it."""
    with postgres_server.passing_database(postgres_template) as url:
        Desk.set_up_databases.add(url)
        yield url


@pytest.fixture(params=["sqlite", "postgres"])
def database_url(request):
    """An empty database, unless it is for one of `SITE_FIXTURES`."""
    if request.param == "sqlite":
        return ""
    is_empty = SITE_FIXTURES.isdisjoint(request.fixturenames)
    return request.getfixturevalue("empty_postgres_url" if is_empty else "postgres_url")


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
