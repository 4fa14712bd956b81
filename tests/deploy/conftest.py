import pytest

from support.deploying import Stage


@pytest.fixture
def staging(tmp_path):
    with Stage(tmp_path / "staging") as opened:
        yield opened


@pytest.fixture
def production(tmp_path):
    with Stage(tmp_path / "production") as opened:
        yield opened


@pytest.fixture
def any_production(tmp_path, database_url):
    with Stage(tmp_path / "production", database_url=database_url) as opened:
        yield opened


@pytest.fixture
def joined(staging, production):
    """The agent `sub` and its model have been deployed once."""
    config = {"$type": "standard", "instructions": "First"}
    staging.define(
        "agent", "sub", description="First", profileId=staging.add_model("$Llm:Key"), config=config
    )
    (production.core.config.home / "secrets.toml").write_text('[Llm]\nKey = "from the file"')
    production.deploy(staging.export())
