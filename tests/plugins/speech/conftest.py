import pytest

from copydesk_web.app import create_app
from support.chat_api import openai_client
from support.site import Desk


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """One for a file of tests, so that the models load once."""
    with Desk(tmp_path_factory.mktemp("speech") / "home") as opened:
        yield opened


@pytest.fixture(scope="module")
def client(site):
    return openai_client(create_app(site.core), site.core.accounts.create_token(site.admin, "admin"))


@pytest.fixture
def speech(site):
    return site.core.voices.open()
