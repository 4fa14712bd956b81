import pytest

from support.deploying import Stage


@pytest.fixture
def site(tmp_path):
    with Stage(tmp_path / "production") as opened:
        yield opened


@pytest.fixture
def staging(tmp_path):
    with Stage(tmp_path / "staging") as opened:
        config = {"$type": "standard", "instructions": "Write OK.", "allowedToolScopeIds": ["search"]}
        opened.define("agent", "sub", description="Tightens copy", config=config)
        yield opened
