import pytest

from support.chat_api import openai_client


@pytest.fixture
def openai_for(site, app):
    return lambda username: openai_client(app, site.core.accounts.create_token(site.admin, username))


@pytest.fixture
def client(openai_for):
    return openai_for("admin")
