import dataclasses
import threading

import pytest

from copydesk import ModelError, RankingModel
from copydesk.search import fallible
from support.embeddings import MeaningSite


def paths(hits):
    return [hit.path for hit in hits]


def test_a_hit_is_an_item_with_its_best_passage(site):
    site.add_page(
        "/guide", title="Guide", body="## Pets\n\nA dog.\n\n## Parking\n\ncars\n\n## More\n\nFor cars only."
    )
    site.add_page("/other", body="Nothing of the kind.")
    assert [(hit.path, hit.heading, hit.excerpt) for hit in site.search("automobile")] == [
        ("/guide", "Parking", "cars")
    ]


def test_what_both_sides_find_comes_first(site):
    site.add_page("/meaning", body="cars")
    site.add_page("/both", body="cars hired")
    site.add_page("/words", body="hiring " + " ".join(f"filler{number}" for number in range(30)))
    first, *rest = site.paths("automobile hired")
    assert (first, sorted(rest)) == ("/both", ["/meaning", "/words"])


def test_feedback_reorders_and_brings_in_nothing_unrelated(site):
    for number in range(3):
        site.add_page(f"/best{number}", body=f"cars cars garage garage n{number}")
    site.add_page("/aside", body="cars toy shop")
    site.add_page("/akin", body="cars garage garage")
    site.add_page("/unrelated", body="garage")
    found = site.paths("automobile")
    assert found[3:] == ["/akin", "/aside"]


def test_stale_text_never_answers(site):
    page = site.add_page("/a", body="## One\n\ncars\n\n## Two\n\ndog")
    site.index()
    site.edit("/a", body="## One\n\nbikes\n\n## Two\n\ndog")
    assert (site.hits("automobile"), paths(site.hits("hound"))) == ([], ["/a"])
    site.core.bin.put(site.admin, page.id)
    assert site.hits("hound") == site.search("hound") == []
    site.add_page("/a", body="dog")
    assert site.paths("hound") == ["/a"]


def test_reach_is_as_it_is_now_and_is_not_crowded_out(site):
    editor = site.add_user("ed", content_roots=["/news"])
    site.add_page("/hr/all", body="".join(f"## n{number}\n\ncars cars cars\n\n" for number in range(200)))
    site.add_page("/news/a", body="cars and more")
    site.core.content.create(editor, "/news/diary", {"body": "cars"}, "private")
    assert site.paths("automobile") == ["/hr/all", "/news/a"]
    assert paths(site.hits("automobile", editor)) == ["/news/a"]
    assert paths(site.hits("automobile", editor, space="private")) == ["/news/diary"]
    assert (
        site.hits("automobile", space="private")
        == site.hits("automobile", site.add_user("m", "member"))
        == []
    )
    site.sets.apply(site.admin, site.stage(lambda content: content.move("/news/a", "/hr/a")))
    assert site.hits("automobile", editor) == []


@pytest.mark.parametrize(
    "query", ["", "  ", '"(*', "a\0b", "\ud800 x", "NEAR(", "x" * 5000, "x " * 5000, "🙂"]
)
def test_any_query_is_valid(site, query):
    site.add_page("/a", body="cars")
    assert site.search(query) == []
    assert site.index().problem is None


def test_keywords_answer_when_the_model_fails_and_it_is_not_asked_again_at_once(site):
    site.add_page("/a", body="cars")
    site.index()
    asked = []

    def fail(texts):
        asked.append(texts)
        raise ModelError("It is down.")

    site.embedder.before = fail
    assert paths(site.hits("cars")) == paths(site.hits("cars")) == ["/a"]
    assert (len(asked), site.index().problem) == (1, "Queries do without vectors. It is down.")


def test_keywords_answer_when_the_model_hangs(site, monkeypatch):
    site.add_page("/a", body="cars")
    site.index()
    monkeypatch.setattr(fallible, "PATIENCE_SECONDS", 0.01)
    released = threading.Event()
    site.embedder.before = lambda texts: released.wait(60)
    assert paths(site.hits("cars")) == ["/a"]
    assert "has not answered" in site.index().problem
    released.set()
    site.core.search._finder._vectors._overdue.result(60)
    assert site.index().problem is None


def test_a_reranker_moves_hits_and_its_failure_loses_none(tmp_path):
    class Partial(RankingModel):
        def score(self, query, passages, call):
            if "fail" in query:
                raise ModelError("It is down.")
            return [float("best" in passage) for passage in passages]

    with MeaningSite(tmp_path / "home", embeddings="off", reranker="on") as site:
        providers = site.core.registry.providers
        providers["embedded"] = dataclasses.replace(providers["embedded"], rank=lambda setup: Partial())
        for path, body in {"/a": "tea", "/b": "tea two", "/c": "tea is the best"}.items():
            site.add_page(path, body=body)
        assert site.paths("tea") == ["/a", "/c", "/b"]
        assert site.paths("tea fail") == ["/a", "/b", "/c"]
