import pytest

from copydesk.search import embedder
from support.embeddings import MeaningSite


@pytest.fixture(autouse=True)
def quick_retries(monkeypatch):
    monkeypatch.setattr(embedder, "FIRST_DELAY_SECONDS", 0)


@pytest.fixture
def site(tmp_path):
    with MeaningSite(tmp_path / "home") as opened:
        yield opened
