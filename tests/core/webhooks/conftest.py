import pytest

from support.receiver import Receiver


@pytest.fixture
def receiver():
    with Receiver() as listening:
        yield listening
