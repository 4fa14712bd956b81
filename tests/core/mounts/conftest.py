import pytest

from support.mcp_shop import Shop


@pytest.fixture
def shop():
    with Shop() as server:
        yield server
