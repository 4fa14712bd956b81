from concurrent.futures import ThreadPoolExecutor

import pytest

from copydesk_web.app import create_app
from support.teaming import Caller, Players


@pytest.fixture
def players(site):
    site.model.respond(players := Players())
    yield players
    players.release()


@pytest.fixture
def app(site, players):
    return create_app(site.core)


@pytest.fixture
def teams(site, app):
    return Caller(site, app)


@pytest.fixture
def meanwhile(teams, players):
    """Carries a session out on another thread. The future gives it as it stands when it ends or waits."""
    with ThreadPoolExecutor(2) as pool:
        yield lambda session: pool.submit(teams.finish, session)
        players.release()
