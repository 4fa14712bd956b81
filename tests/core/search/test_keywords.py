import pytest

from copydesk_sqlite import search as fts
from support.site import Desk


@pytest.fixture
def site(any_site):
    any_site.add_page("/news", title="News", body="What is new at the café.")
    any_site.add_page(
        "/news/fair", title="Spring fair", body="> The Office of\n> Words opens.", description=" "
    )
    any_site.add_page("/newsletter", title="Letter", body="WHO reads 図書館の案内?", description="Monthly.")
    return any_site


def found(site, query, actor=None):
    return [hit.path for hit in site.core.search.find(actor or site.admin, query)]


@pytest.mark.parametrize(
    ("query", "paths"),
    [
        ("CAFE", ["/news"]),
        ("opening hours", ["/news/fair"]),
        ("who", ["/newsletter"]),
        ("図書館", ["/newsletter"]),
        ("\"monthly AND (* :-'", ["/newsletter"]),
        ("!!", []),
    ],
)
def test_a_query_is_plain_words(site, query, paths):
    assert found(site, query) == paths


def test_search_ranks_titles_first_and_follows_edits(site):
    site.edit("/newsletter", body="All about the fair.")
    assert found(site, "fair") == ["/news/fair", "/newsletter"]
    assert found(site, "reads") == []
    site.sets.apply(site.admin, site.stage(lambda content: content.delete("/news/fair")))
    assert [(hit.path, hit.excerpt) for hit in site.core.search.find(site.admin, "fair")] == [
        ("/newsletter", "All about the fair.")
    ]


def test_markup_is_not_searched_and_what_it_shows_is(site):
    body = '<!-- wp:quote --><p class=lead>Cr&egrave;me <a href="/menu">br<b>û</b>lée</a></p>[gallery]'
    site.add_page("/post", body=body, **{"body@de": "Öffnungszeiten"})
    assert found(site, "quote lead menu gallery egrave") == []
    assert found(site, "brulee") == found(site, "creme") == found(site, "offnungszeiten") == ["/post"]


def test_the_end_of_a_long_page_is_found_and_shown(site):
    site.add_page("/long", body="Filler words go here.\n\n" * 15_000 + "## Birds\n\nA wren sings.")
    (hit,) = site.core.search.find(site.admin, "wren")
    assert (hit.heading, hit.excerpt) == ("Birds", "A wren sings.")


def test_a_page_of_ever_new_words_is_found_by_its_last_too(site):
    site.add_page("/codes", body=" ".join(f"code{number}x" for number in range(90_000)))
    assert found(site, "code50000x") == ["/codes"]
    assert found(site, "code89999x") == ["/codes"]


def test_an_excerpt_is_where_the_words_are(site):
    site.add_page("/a", body="Dull words. " * 40 + "The heron fishes at dawn. " + "Dull words. " * 40)
    site.add_page("/b", body="無関係な文。" * 100 + "鷺は夜明けに漁をする。" + "無関係な文。" * 100)
    for query, words in ("heron dawn", "heron fishes at dawn"), ("夜明け", "夜明け"):
        (hit,) = site.core.search.find(site.admin, query)
        assert words in hit.excerpt
        assert len(hit.excerpt) < 210


def test_common_words_are_left_out_only_while_the_rare_ones_find_enough(tmp_path, monkeypatch):
    monkeypatch.setattr(fts, "MOST_MATCHES", 6)
    with Desk(tmp_path / "other") as site:
        for number in range(12):
            site.add_page(f"/{'ab'[number % 2]}/{number}", body="common" + " rare" * (number in (0, 2)))
        editor, find = site.add_user("ed", content_roots=["/b"]), site.core.search.find
        assert [hit.path for hit in find(site.admin, "common rare absent", take=2)] == ["/a/0", "/a/2"]
        assert len(find(site.admin, "common rare", take=5)) == 5
        assert [hit.path[:2] for hit in find(editor, "common rare", take=2)] == ["/b", "/b"]
