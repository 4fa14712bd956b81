import io

import pytest

from copydesk import (
    Cancellation,
    Cancelled,
    Converter,
    CopydeskError,
    Forbidden,
    InvalidInput,
    ModelCall,
    ModelError,
    Provider,
    SearchBackend,
)
from copydesk.media.service import Upload
from copydesk.search import indexer
from copydesk.search.indexes import read_indexes
from support.embeddings import MeaningSite, NoSettings, vector_of
from support.site import Desk, offering

MANUAL = "".join(f"## Part {number}\n\nAbout topic{number}.\n\n" for number in range(1, 7))


def refusing(word="", error=None):
    def before(texts):
        if any(word in text for text in texts):
            raise error or ModelError("The server answered HTTP 502.", retryable=True)

    return before


def failures(site):
    return {each.path: each.reason for each in site.core.search.failures(site.admin).items}


def indexes(site):
    with site.core.database.read() as uow:
        return read_indexes(uow)


def stored(site, index, page):
    return site.core.database.vectors().passages(index.name, [page.id])


def test_an_empty_site_loads_no_model(site):
    site.embedder.before = refusing()
    assert (site.index().problem, site.hits("anything")) == (None, [])


def test_only_changed_text_is_embedded_and_a_move_embeds_nothing(site):
    site.add_page("/a/manual", title="Manual", body=MANUAL)
    assert site.core.search.pending(site.admin) == 1
    assert site.index().indexed == 1
    site.embedder.news()
    site.edit("/a/manual", body=MANUAL.replace("topic3", "cars"))
    site.index()
    assert site.embedder.news() == ["Manual > Part 3\nAbout cars."]
    site.sets.apply(site.admin, site.stage(lambda content: content.move("/a/manual", "/b/manual")))
    site.index()
    assert site.embedder.news() == []
    assert [hit.path for hit in site.hits("automobile", site.add_user("ed", content_roots=["/b"]))] == [
        "/b/manual"
    ]


def test_a_restart_goes_on_where_the_indexer_stopped(tmp_path, monkeypatch):
    monkeypatch.setattr(indexer, "BATCH_ITEMS", 2)
    with MeaningSite(tmp_path / "home") as site:
        for number in range(5):
            site.add_page(f"/{number}", body=f"cars {number}")
        stopping = Cancellation()
        with pytest.raises(Cancelled):
            site.core.search.work_off(ModelCall(cancellation=stopping), stopping.request)
    with MeaningSite(tmp_path / "home") as site:
        assert site.core.search.pending(site.admin) == 3
        assert len(site.paths("automobile")) == 5
        assert len(site.embedder.news()) == 3


def test_only_one_process_indexes(site):
    site.add_page("/a", body="cars")
    release = site.core.database.try_lock("search")
    assert site.index().pending == 1
    release()
    assert site.index().pending == 0


def test_an_edit_made_while_its_page_is_embedded_is_indexed_too(site):
    site.add_page("/a", body="cars")
    site.embedder.before = lambda texts: "cars" in texts and site.edit("/a", body="dog")
    assert (site.paths("hound"), site.paths("automobile")) == (["/a"], [])


def test_a_failed_batch_fails_its_document_alone_and_a_retry_mends_it(site):
    site.add_page("/manual", body=MANUAL)
    site.add_page("/garage", body="cars")
    site.add_page("/blank")
    site.embedder.before = refusing("topic3")
    status = site.index()
    assert (status.indexed, status.failed, status.empty, status.pending, status.problem) == (1, 1, 1, 0, None)
    assert failures(site) == {"/manual": "The server answered HTTP 502."}
    assert (site.paths("automobile"), site.paths("topic3")) == (["/garage"], ["/manual"])
    site.embedder.before, _ = refusing("nothing"), site.embedder.news()
    with pytest.raises(Forbidden):
        site.core.search.retry(site.add_user("vi", "viewer"))
    site.core.search.retry(site.admin)
    assert (site.index().indexed, failures(site)) == (2, {})
    assert not any("topic1" in text for text in site.embedder.news())


def test_counts_and_failures_are_within_the_callers_reach(site):
    editor, search = site.add_user("ed", content_roots=["/news"]), site.core.search
    site.add_page("/news/a", body="fine")
    site.add_page("/hr/b", body="poison")
    assert (search.pending(editor), search.pending(site.admin)) == (1, 2)
    site.embedder.before = refusing("poison", RuntimeError("a plugin's slip"))
    site.index()
    assert failures(site) == {"/hr/b": "RuntimeError: a plugin's slip"}
    assert search.status(editor).failed == search.failures(editor).total == 0
    search.retry(editor)
    assert search.pending(site.admin) == 0


def test_without_its_model_search_goes_by_keywords_and_recovers_by_itself(site, monkeypatch):
    gone = site.add_page("/gone", body="dog")
    site.index()
    site.embedder.before = refusing(error=ModelError("The hub could not be reached.", code="unavailable"))
    site.add_page("/a", body="cars")
    site.core.bin.put(site.admin, gone.id)
    site.core.bin.purge(site.admin, [gone.id])
    status = site.index()
    assert (status.pending, status.keywords_only, status.failed) == (0, 1, 0)
    assert status.problem == "The hub could not be reached."
    site.embedder.before = refusing("nothing")
    assert site.index().keywords_only == 1
    monkeypatch.setattr(site.core.search._indexer, "_rests_until", 0)
    assert (site.paths("automobile"), site.index().problem) == (["/a"], None)
    assert stored(site, indexes(site).serving, gone) == []


def test_the_old_index_answers_until_the_new_one_is_whole(site, monkeypatch):
    monkeypatch.setattr(indexer, "BATCH_ITEMS", 1)
    pages = [site.add_page(f"/{number}", body=f"cars {number}") for number in range(3)]
    site.index()
    old, seen = indexes(site).serving, []

    def look():
        status = site.core.search.status(site.admin)
        seen.append((status.model, status.next_model, status.pending, len(site.hits("automobile"))))

    site.use_model("two")
    site.core.search.work_off(ModelCall(), look)
    assert seen == [("one", "two", 2, 3), ("one", "two", 1, 3), ("two", None, 0, 3)]
    assert (stored(site, old, pages[0]), indexes(site).retired) == ([], ())


def test_a_new_model_that_does_not_work_leaves_the_old_index(site):
    site.add_page("/a", body="cars")
    site.index()
    site.models["two"].before = refusing()
    site.use_model("two")
    assert "502" in site.index().problem
    assert site.paths("automobile") == ["/a"]
    site.use_model("one")
    assert site.index().problem is None


def test_a_new_model_that_fails_on_every_page_does_not_take_over(site):
    site.add_page("/a", body="cars")
    site.index()
    site.models["two"].before = refusing("cars")
    site.use_model("two")
    status = site.index()
    assert (status.model, status.next_model, status.failed) == ("one", "two", 1)
    assert site.paths("automobile") == ["/a"]
    site.models["two"].before = refusing("nothing")
    site.core.search.retry(site.admin)
    assert site.index().model == "two"


def test_another_back_end_gets_an_index_of_its_own(tmp_path):
    with Desk(tmp_path / "server") as server:
        backend = SearchBackend(id="other", schemes=("other",), open=lambda _: server.core.database.vectors())
        with MeaningSite(tmp_path / "home") as site:
            page = site.add_page("/a", body="cars")
            site.index()
            old = indexes(site).serving
        with MeaningSite(tmp_path / "home", search_url="unknown://") as site:
            assert "No plugin here opens COPYDESK_SEARCH_URL" in site.index().problem
        plugins = [offering(search_backends=[backend])]
        with MeaningSite(tmp_path / "home", search_url="other://", plugins=plugins) as site:
            assert len(site.hits("automobile")) == len(site.paths("automobile")) == 1
            assert (len(stored(server, indexes(site).serving, page)), stored(site, old, page)) == (1, [])


def test_edits_made_while_embeddings_were_off_are_caught_up_with(tmp_path):
    with MeaningSite(tmp_path / "home", embeddings="OFF") as site:
        site.add_page("/a", body="cars")
        assert (site.core.search.pending(site.admin), site.index().keywords_only) == (0, 1)
        assert site.embedder.news() == []
    with MeaningSite(tmp_path / "home") as site:
        assert site.paths("automobile") == ["/a"]
    with pytest.raises(InvalidInput, match="must be on or off, not 'false'"):
        MeaningSite(tmp_path / "home", embeddings="false")


def test_a_rebuild_makes_keywords_and_vectors_again(site):
    page = site.add_page("/a", body="cars")
    site.index()
    with site.core.database.write() as uow:
        uow.search.remove([page.id])
    with pytest.raises(Forbidden):
        site.core.search.rebuild(site.add_user("ed"))
    site.embedder.news()
    site.core.search.rebuild(site.admin)
    assert site.index().indexed == 1
    assert "cars" in site.embedder.news()
    with site.core.database.read() as uow:
        assert list(uow.search.find(site.admin.reach(), ["cars"], 5)) == [page.id]


@pytest.mark.parametrize("embeddings", ["on", "off"])
def test_uploads_are_found_by_their_text(tmp_path, database_url, embeddings, site):
    """The vectors are in another site's file, so that PostgreSQL needs no extension."""
    backend = SearchBackend(
        id="other", schemes=("other",), open=lambda _, other=site: other.core.database.vectors()
    )
    read = []

    def convert(data):
        read.append(data)
        if data == b"broken":
            raise InvalidInput("It is damaged.")
        return data.decode()

    plugins = [
        offering(
            converters=[Converter(id="fake", suffixes=(".fake",), convert=convert)], search_backends=[backend]
        )
    ]
    with MeaningSite(
        tmp_path / "own",
        plugins=plugins,
        search_url="other://",
        embeddings=embeddings,
        database_url=database_url,
    ) as site:
        files = {"a.fake": b"# Fleet\n\ncars\0", "scan.fake": b" ", "bad.fake": b"broken", "b.png": b"PNG"}
        for name, data in files.items():
            site.core.media.upload(
                site.admin, Upload(name=name, alt="A dog" * (name == "b.png")), io.BytesIO(data)
            )
        assert site.core.search.pending(site.admin) == 4
        status = site.index()
        assert (status.pending, status.empty, failures(site)) == (0, 1, {"/media/bad.fake": "It is damaged."})
        site.edit("/media/a.fake", title="Renamed")
        assert [(hit.heading, hit.excerpt) for hit in site.hits("cars")] == [("Fleet", "cars")]
        assert site.paths("dog") == ["/media/b.png"]
        assert site.paths("automobile") == ["/media/a.fake"] * (embeddings == "on")
        assert len(read) == 3


def test_a_plugin_may_offer_langchains_embeddings(tmp_path):
    from langchain_core.embeddings import Embeddings

    class Foreign(Embeddings):
        def embed_documents(self, texts):
            return [vector_of(text) for text in texts]

        def embed_query(self, text):
            return vector_of(text)

    provider = Provider(id="foreign", name="Foreign", settings=NoSettings, embed=lambda setup: Foreign())
    with MeaningSite(tmp_path / "home", plugins=[offering(providers=[provider])]) as site:
        site.embed_with(site.define("connection", "foreign", providerId="foreign"), "foreign", "m")
        site.add_page("/a", body="cars")
        assert site.paths("automobile") == ["/a"]
        assert site.embedder.news() == []


def test_a_store_that_is_down_defers_and_fails_nothing(site, monkeypatch):
    def down(*_):
        raise CopydeskError("The store is down.")

    site.add_page("/a", body="cars")
    with monkeypatch.context() as patch:
        patch.setattr(type(site.core.database.vectors()), "replace", down)
        status = site.index()
    assert (status.problem, status.failed, status.keywords_only) == ("The store is down.", 0, 1)
    site.core.search.retry(site.admin)
    assert site.paths("automobile") == ["/a"]
