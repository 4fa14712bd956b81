import re

import pytest

from copydesk import Cancellation
from support.embeddings import MeaningSite


@pytest.fixture
def site(tmp_path):
    with MeaningSite(tmp_path / "home") as opened:
        yield opened


def test_the_policy_hides_pages_queries_and_a_clients_texts_from_an_embedding_model(site):
    sent = []
    site.embedder.before = sent.extend
    site.index()
    site.set_policy(anonymise={"findNames": "rules"})
    site.add_page("/a", body="Dr Okafor repairs cars. Write to jo@example.org.")
    site.index()
    [hit] = site.hits("automobile jo@example.org")
    site.core.embeddings.embed(site.admin, None, ["Ring +44 20 7946 0958"], Cancellation())
    assert "Dr Okafor repairs cars" in hit.excerpt
    assert {"NAME", "EMAIL", "PHONE"} == set(re.findall(r"([A-Z]+)_\d{6}", repr(sent)))
    assert not re.search("Okafor|example|7946 0958", repr(sent))


def test_nothing_is_embedded_if_names_cannot_be_looked_for(tmp_path):
    with MeaningSite(tmp_path / "other", name_model=str(tmp_path / "absent")) as site:
        site.set_policy(anonymise={})
        site.add_page("/a", body="Dr Okafor repairs cars.")
        assert "names could not be looked for" in site.index().problem
        assert site.embedder.news() == []
        assert [hit.path for hit in site.hits("Okafor")] == ["/a"]
