import pytest

from copydesk import ModelError
from support.embeddings import MeaningSite


@pytest.fixture
def site(tmp_path):
    with MeaningSite(tmp_path / "home") as opened:
        yield opened


def test_search_its_status_and_its_failures(site, api, client_for):
    def refuse(texts):
        if "poison" in texts:
            raise ModelError("It was refused.")

    site.add_page("/a", title="Garage", body="# Fleet\n\ncars")
    site.add_page("/b", body="poison")
    site.embedder.before = refuse
    assert api("GET", "search?q=automobile") == {"items": [], "pending": 2}
    site.index()
    found = api("GET", "search?q=automobile")
    assert [(hit["path"], hit["heading"], hit["excerpt"]) for hit in found["items"]] == [
        ("/a", "Fleet", "cars")
    ]
    assert found["pending"] == 0
    counts = {"pending": 0, "indexed": 1, "keywordsOnly": 0, "empty": 0, "failed": 1}
    assert api("GET", "search/status") == counts | {"model": "one", "nextModel": None, "problem": None}
    assert [(each["path"], each["reason"]) for each in api("GET", "search/failures")["items"]] == [
        ("/b", "It was refused.")
    ]
    site.add_user("ed")
    assert client_for("ed").post("/api/v1/search/rebuild").status_code == 403
    assert api("POST", "search/retry", status=202)["pending"] == 1
    assert api("POST", "search/rebuild", status=202)["pending"] == 2
