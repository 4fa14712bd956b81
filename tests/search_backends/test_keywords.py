"""Keyword ranking on both databases, and the upkeep of PostgreSQL's segments."""

import dataclasses
import math
import random
import threading
from concurrent.futures import ThreadPoolExecutor
from uuid import uuid4

import pytest
import sqlalchemy as sa

from copydesk import Item
from copydesk.content.history import add_versions
from copydesk.content.reach import Reach
from copydesk.search.store import IndexEntry
from copydesk_postgres import segments
from support.site import Desk


def page(path, body):
    return Item(id=uuid4(), space="site", path=path, fields={"title": "x", "body": body})


def save(site, *pages):
    with site.core.database.write() as uow:
        return add_versions(uow, site.admin, pages, "test")


def scores(site, words, take=None, root="/"):
    with site.core.database.read() as uow:
        found = uow.search.find(Reach("site", (root,)), words.split(), take)
        items = uow.content.by_ids(found)
    return {items[item_id].path: score for item_id, score in found.items()}


def count(site, table):
    with site.core.database.transaction(writing=False) as connection:
        return connection.scalar(sa.text(f"SELECT count(*) FROM {table}"))


@pytest.fixture
def postgres_site(postgres_url, tmp_path):
    with Desk(tmp_path, database_url=postgres_url) as site:
        yield site


def test_rare_words_repeats_and_short_pages_count_for_more(any_site):
    save(
        any_site,
        page("/common", "tea tea tea tea"),
        page("/long", "oolong " + "and so on " * 9),
        page("/once", "oolong in a cup"),
        page("/twice", "oolong oolongs a cup"),
        *(page(f"/tea/{n}", "tea in a cup") for n in range(12)),
        *(page(f"/other/{n}", "milk in a cup") for n in range(20)),
    )
    assert list(scores(any_site, "oolong")) == ["/twice", "/once", "/long"]
    assert list(scores(any_site, "tea oolong", 2)) == ["/twice", "/once"]
    assert list(scores(any_site, "tea", 3)) == ["/common", "/tea/0", "/tea/1"]


def test_better_pages_out_of_reach_do_not_crowd_out_those_within(any_site):
    crowd = [page(f"/open/{n}", "tea tea") for n in range(300)]
    save(any_site, *crowd, page("/own/a", "tea and milk"), page("/own/b", "tea milk"), page("/own/c", "milk"))
    assert list(scores(any_site, "tea", 5, "/own")) == ["/own/b", "/own/a"]
    assert scores(any_site, "tea", 5, "/none") == {}
    assert len(scores(any_site, "tea")) == 302


def test_a_page_may_be_of_any_length_and_so_may_a_word(any_site):
    (long,) = save(any_site, page("/long", ""))
    noise = random.Random(0).randbytes(3000).hex()
    text = " ".join([*(f"distinctword{n}" for n in range(90_000)), *["tea"] * 70_000, noise, "last"])
    with any_site.core.database.write() as uow:
        uow.search.put([IndexEntry(long.id, "", text)])
    for word in "distinctword89999", "tea", noise, "last":
        assert list(scores(any_site, word)) == ["/long"]


def test_a_word_that_no_page_holds_any_longer_finds_nothing(any_site):
    first, second = save(any_site, page("/a", "tea"), page("/b", "milk"))
    save(any_site, dataclasses.replace(first, deleted=True))
    assert scores(any_site, "tea") == {}
    with any_site.core.database.write() as uow:
        uow.content.purge([second.id])
    assert scores(any_site, "tea milk") == {}


def test_scores_are_exactly_bm25_however_the_pages_came_to_be(postgres_site, monkeypatch):
    monkeypatch.setattr(segments, "DEAD_ALLOWED", 20)
    monkeypatch.setattr(segments, "FULL_LENGTH", 200)
    choose, pages = random.Random(0), {}
    for step in range(120):
        paths = [f"/{number}" for number in choose.sample(range(60), choose.choice([1, 1, 1, 9]))]
        changed = [
            dataclasses.replace(
                pages.get(path) or page(path, ""),
                fields={"title": "x", "body": " ".join(choose.choices("bcdfghjk", k=choose.randrange(12)))},
                deleted=choose.random() < 0.2,
            )
            for path in paths
        ]
        pages |= {item.path: item for item in save(postgres_site, *changed)}
        if step % 10 == 9:
            texts = {path: item.fields["body"].split() for path, item in pages.items() if not item.deleted}
            assert scores(postgres_site, "b c") == pytest.approx(bm25(texts, "bc"))
    assert count(postgres_site, "search_index__segments") < 20
    assert count(postgres_site, "search_index__pages") <= len(texts) + 20


def bm25(texts, words):
    """Each page's title adds 1 to its length."""
    found, mean = {}, sum(len(text) + 1 for text in texts.values()) / len(texts)
    for word in words:
        holders = {path: text for path, text in texts.items() if word in text}
        rarity = math.log(1 + (len(texts) - len(holders) + 0.5) / (len(holders) + 0.5))
        for path, text in holders.items():
            share = text.count(word) / (text.count(word) + 1.2 * (0.25 + 0.75 * (len(text) + 1) / mean))
            found[path] = found.get(path, 0) + rarity * 2.2 * share
    return found


def test_a_saver_that_merges_holds_up_no_other(postgres_site):
    site = postgres_site
    first, *_ = (save(site, page(f"/{n}", "tea"))[0] for n in range(segments.MERGED_AT_ONCE - 1))
    with site.core.database.write() as uow, ThreadPoolExecutor(1) as pool:
        add_versions(uow, site.admin, [page("/merger", "tea")], "test")
        edited = dataclasses.replace(first, fields={"title": "x", "body": "milk"})
        pool.submit(save, site, edited).result(60)
    assert count(site, "search_index__segments") == 2
    assert (len(scores(site, "tea")), list(scores(site, "milk"))) == (7, ["/0"])


def test_many_savers_of_the_same_words_lose_nothing(postgres_site):
    together = threading.Barrier(6, timeout=60)

    def work(number):
        (item,) = save(postgres_site, page(f"/{number}", "old"))
        together.wait()
        for body in ["tea milk", "milk tea"] * 8 + ["tea"]:
            (item,) = save(postgres_site, dataclasses.replace(item, fields={"body": body}))

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(work, range(6)))
    assert (len(scores(postgres_site, "tea")), scores(postgres_site, "old milk")) == (6, {})
