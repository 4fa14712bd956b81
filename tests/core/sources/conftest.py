import pytest

from support.sources import Elsewhere


@pytest.fixture
def far(any_site):
    source = Elsewhere(any_site)
    source.put("a", body="One.\n\nTwo.\n")
    source.put("b", body="Bee.")
    assert source.pulled().created == ["/a", "/b"]
    return source
