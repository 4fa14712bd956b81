import io

import pytest

from copydesk import ModelError
from copydesk.media.service import Upload
from copydesk.testing import call
from support.embeddings import MeaningSite


@pytest.fixture
def site(tmp_path):
    with MeaningSite(tmp_path / "home") as opened:
        opened.add_page("/a", body="5 euros is the fee for cars")
        opened.index()
        yield opened


def refuse(texts):
    raise ModelError("Too long.", code="too_long")


def test_what_a_template_tag_is_given_is_found_but_not_its_addresses(site):
    site.add_page("/b", body='{% channel "eng" "Dingobots" %} {% page "/okapi" %} <Card title="Big gnu" />')
    assert [[hit.path for hit in site.hits(word)] for word in ("dingobots", "gnu", "okapi")] == [
        ["/b"],
        ["/b"],
        [],
    ]


def test_a_documents_text_is_not_taken_for_markup(site):
    text = "Dear <customer name>, pay {{amount}} by [due_date]. <style>Plain</style>"
    site.core.media.upload(site.admin, Upload(name="letter.txt"), io.BytesIO(text.encode()))
    assert site.search("customer")[0].passage == text


def test_an_old_passage_is_not_shown_because_the_new_text_holds_it(site):
    site.edit("/a", body="25 euros is the fee for cars")
    assert [hit.passage for hit in site.hits("fee for cars")] == ["25 euros is the fee for cars"]


def test_a_query_that_the_model_refuses_does_not_cost_the_next_its_vectors(site):
    site.embedder.before = refuse
    assert site.hits("automobile") == []
    site.embedder.before = lambda texts: None
    assert [hit.path for hit in site.hits("automobile euros fee")] == ["/a"]
    assert site.index().problem is None


def test_a_model_that_fails_on_most_pages_does_not_take_over(site):
    site.add_page("/b", body="More cars")
    site.models["two"].before = lambda texts: "cars" in " ".join(texts) and refuse(texts)
    site.use_model("two")
    site.add_page("/c", body="Bikes")
    status = site.index()
    assert (status.model, status.next_model, status.failed) == ("one", "two", 2)


def test_pages_are_pending_from_the_moment_that_the_model_changes(site):
    site.use_model("two")
    assert site.core.search.pending(site.admin) == 1
    site.index()
    assert site.core.search.pending(site.admin) == 0


def test_a_run_in_the_site_reads_nothing_private(site):
    site.core.content.create(site.admin, "/diagnosis", {"body": "Sick leave."}, "private")
    for space, is_found in ("site", False), ("private", True):
        site.model.script(call("search_knowledge", query="leave"), "Done.")
        site.run("assistant", "Leave?", space=space)
        assert ("/diagnosis" in site.model.requests[-1].messages[-1].text) == is_found
