"""A site's search from end to end, on every back end. Only vectors find the synonyms that these ask for."""

import pytest

from copydesk.search.indexes import read_indexes
from support.embeddings import MeaningSite
from support.services import free_port


@pytest.fixture
def site(settings, tmp_path):
    with MeaningSite(tmp_path / "home", **settings) as opened:
        opened.add_page("/news/garage", body="We repair cars.")
        opened.add_page("/newsletter", body="Used cars.")
        opened.add_page("/clinic", body="See a doctor.")
        assert opened.index().indexed == 3
        opened.embedder.news()
        yield opened


def serving(site):
    with site.core.database.read() as uow:
        return read_indexes(uow).serving.name


def stored(site, index, *pages):
    """The paths of the passages that the back end itself holds."""
    store = site.core.search._resources.store(site.core.config.search_url)
    return [passage.path for passage in store.passages(index, [page.id for page in pages])]


def test_search_follows_an_edit_a_move_and_a_deletion(site):
    page = site.page("/news/garage")
    assert sorted(site.paths("automobile")) == ["/news/garage", "/newsletter"]

    site.edit("/news/garage", body="We walk your dog.")
    assert (site.paths("automobile"), site.paths("hound")) == (["/newsletter"], ["/news/garage"])
    assert len(site.embedder.news()) == 1

    site.sets.apply(site.admin, site.stage(lambda content: content.move("/news/garage", "/pets/garage")))
    assert (site.paths("hound"), site.embedder.news()) == (["/pets/garage"], [])
    assert stored(site, serving(site), page) == ["/pets/garage"]

    site.sets.apply(site.admin, site.stage(lambda content: content.delete("/pets/garage")))
    assert (site.paths("hound"), stored(site, serving(site), page)) == ([], [])


def test_a_reader_finds_only_what_is_within_reach(site):
    editor = site.add_user("ed", content_roots=["/news"])
    diary = site.core.content.create(editor, "/news/diary", {"body": "My dog."}, "private")
    site.index()
    assert [hit.path for hit in site.hits("automobile", editor, take=1)] == ["/news/garage"]
    assert site.hits("physician", editor) == []
    assert [hit.id for hit in site.hits("hound", editor, space="private")] == [diary.id]
    assert site.hits("hound", editor) == site.hits("hound", space="private") == []


def test_search_goes_on_while_the_model_changes_and_the_old_index_is_dropped(site):
    old, clinic = serving(site), site.page("/clinic")
    site.use_model("two")
    assert [hit.path for hit in site.hits("physician")] == ["/clinic"]
    assert site.index().model == "two"
    assert site.paths("physician") == ["/clinic"]
    assert (stored(site, old, clinic), stored(site, serving(site), clinic)) == ([], ["/clinic"])


def test_keywords_answer_while_weaviate_is_down(tmp_path):
    with MeaningSite(tmp_path, search_url=f"weaviate://127.0.0.1:{free_port()}?grpc={free_port()}") as site:
        site.add_page("/garage", body="We repair cars.")
        status = site.index()
        assert (status.keywords_only, site.paths("cars")) == (1, ["/garage"])
        assert "Weaviate at 127.0.0.1" in status.problem
