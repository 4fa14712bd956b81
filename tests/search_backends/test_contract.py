"""What `VectorStore` promises, on every back end."""

import dataclasses
import threading
from concurrent.futures import ThreadPoolExecutor
from uuid import uuid4

import numpy as np
import pytest

from copydesk import CopydeskError, Passage


def unit(*values):
    return (np.array(values) / np.linalg.norm(values)).astype(np.float32)


EAST = unit(1, 0, 0)


def passage(key, vector=EAST, path="/page", space="site", item_id=None):
    return Passage(item_id=item_id or uuid4(), key=key, space=space, path=path, vector=vector)


def put(store, *passages, index="main"):
    store.replace(index, {each.item_id for each in passages}, passages)
    return passages


def near(store, *roots, vector=EAST, space="site", take=50, index="main"):
    return [each.key for each in store.nearest(index, vector, space, roots, take)]


def plain(passages):
    return sorted((each.item_id, each.key, each.space, each.path, each.vector.tolist()) for each in passages)


@pytest.fixture
def store(open_store):
    opened = open_store()
    opened.create("main", 3)
    return opened


def test_passages_read_back_exactly(store):
    first = passage("the", unit(1 / 3, -1e-7, 0.7), "/Café/図書館 \"'\\%", "user:É")
    second = dataclasses.replace(first, key="0123abc", vector=unit(0, -1, 0))
    put(store, first, second, passage("other"))
    found = store.passages("main", [first.item_id, uuid4(), first.item_id])
    assert plain(found) == plain([first, second])
    assert {each.vector.dtype for each in found} == {np.dtype(np.float32)}
    assert store.passages("main", []) == []


def test_the_nearest_come_first_with_their_cosines(store):
    assert near(store, "/") == []
    west, north, east, between = put(
        store,
        passage("west", unit(-1, 0, 0)),
        passage("north", unit(0, 1, 0)),
        passage("east"),
        passage("between", unit(3, 4, 0)),
    )
    found = store.nearest("main", EAST, "site", ["/"], 10)
    assert [(n.item_id, n.key) for n in found] == [(p.item_id, p.key) for p in (east, between, north, west)]
    assert [each.similarity for each in found] == pytest.approx([1, 0.6, 0, -1], abs=1e-5)
    assert near(store, "/", take=2) == ["east", "between"]
    assert near(store, "/", take=0) == []


def test_a_root_covers_its_subtree_and_nothing_else(store):
    paths = [
        *("/news", "/news/a", "/news/a/b", "/newsletter", "/news-old", "/news0", "/news.", "/old/news"),
        *("/News", "/news ", "/news /a", "/néws", "/n_ws", "/n_ws/a", "/n%", "/n%/a", "/n*", "/n?ws"),
        *("/the", "/the/a", "/it's", "/図書館", "/図書館/案内", "/😀/😀", "/" + "/".join(["図" * 79] * 6)),
    ]
    put(store, *(passage(path, path=path) for path in paths))
    for root in [*paths, "/n", "/a", "/😀"]:
        assert sorted(near(store, root)) == sorted(p for p in paths if f"{p}/".startswith(f"{root}/")), root
    assert sorted(near(store, "/")) == sorted(near(store, "/the", "/")) == sorted(paths)
    assert sorted(near(store, "/news/a", "/news/a/b", "/it's")) == ["/it's", "/news/a", "/news/a/b"]
    assert near(store, *(f"/other/{number}" for number in range(300)), "/n*") == ["/n*"]
    assert near(store) == []


def test_spaces_are_kept_apart(store):
    spaces = ["site", "Site", "knowledge", "user:1", "user:1 2", "a"]
    put(store, *(passage(space, space=space) for space in spaces))
    assert [near(store, "/", space=space) for space in spaces] == [[space] for space in spaces]
    assert near(store, "/", space="user") == []


def test_replacing_leaves_only_the_new_passages(store):
    kept, dropped, emptied, other = passage("kept"), passage("dropped"), passage("emptied"), passage("other")
    put(store, kept, dataclasses.replace(dropped, item_id=kept.item_id), emptied, other)
    moved = dataclasses.replace(kept, path="/moved", space="knowledge")
    new = [moved, dataclasses.replace(moved, key="added", vector=unit(1, 1, 0))]
    ids = [kept.item_id, emptied.item_id, uuid4()]
    for _ in range(2):
        store.replace("main", ids, new)
        assert plain(store.passages("main", ids)) == plain(new)
        assert near(store, "/") == ["other"]
        assert near(store, "/moved", space="knowledge") == ["kept", "added"]
    put(store, dataclasses.replace(moved, vector=unit(-1, 0, 0)), new[1])
    assert near(store, "/moved", space="knowledge") == ["added", "kept"]
    store.replace("main", [], [])
    assert near(store, "/") == ["other"]


def test_two_items_may_share_a_key(store):
    first, second = put(store, passage("same"), passage("same"))
    store.replace("main", [first.item_id], [])
    assert [each.item_id for each in store.nearest("main", EAST, "site", ["/"], 5)] == [second.item_id]


def test_indexes_are_apart_and_a_missing_one_is_empty(store):
    (one,) = put(store, passage("one"))
    names = ["main_pkey", "pages", "z" * 49 + "1", "z" * 49 + "2"]
    for name in names:
        assert (near(store, "/", index=name), store.passages(name, [one.item_id])) == ([], [])
        store.replace(name, [one.item_id], [])
        store.drop(name)
        store.create(name, 2)
        put(store, passage(name, unit(1, 0), item_id=one.item_id), index=name)
    assert [near(store, "/", vector=unit(1, 0), index=name) for name in names] == [[name] for name in names]
    store.create("main", 3)
    assert near(store, "/") == ["one"]

    store.drop("main")
    with pytest.raises(CopydeskError, match="is gone"):
        put(store, one)
    assert near(store, "/") == []
    store.create("main", 2)
    put(store, passage("new", unit(0, 1)))
    assert near(store, "/", vector=unit(1, 0)) == ["new"]


def test_a_vector_of_another_size_is_refused_and_a_repeat_puts_all_right(store):
    (old,) = put(store, passage("old"))
    good = passage("good", item_id=old.item_id)
    with pytest.raises(CopydeskError):
        put(store, good, passage("bad", unit(1, 0), item_id=old.item_id))
    with pytest.raises(CopydeskError):
        near(store, "/", vector=unit(1, 0))
    put(store, good)
    assert near(store, "/") == ["good"]


def test_many_passages_are_all_kept_and_do_not_crowd_out_those_in_reach(store):
    random, long_item = np.random.default_rng(0), uuid4()
    nearby = [unit(1, *random.normal(0, 0.1, 2)) for _ in range(1700)]
    crowd = [
        passage(str(n), v, "/open", item_id=long_item if n < 1100 else None) for n, v in enumerate(nearby)
    ]
    put(store, *crowd, passage("far", unit(-1, 0, 0), "/own/a"), passage("less far", unit(0, 1, 0), "/own/b"))
    ids = {each.item_id for each in crowd}
    assert plain(store.passages("main", ids)) == plain(crowd)
    assert near(store, "/own", take=2) == ["less far", "far"]
    assert len(set(near(store, "/open", take=1200))) == 1200
    store.replace("main", ids, [])
    assert near(store, "/") == ["less far", "far"]


def test_vectors_may_be_as_long_as_large_models_make_them(open_store):
    store, random = open_store(), np.random.default_rng(0)
    for size in 3072, 4096:
        store.create(f"size{size}", size)
        _, wanted, _ = put(
            store, *(passage(k, unit(*random.normal(size=size))) for k in "abc"), index=f"size{size}"
        )
        assert near(store, "/", vector=wanted.vector, take=1, index=f"size{size}") == ["b"]


def test_stores_that_start_at_once_share_one_index(open_store):
    together = threading.Barrier(4, timeout=60)

    def work(number):
        together.wait()
        store = open_store()
        together.wait()
        store.create("main", 3)
        put(store, passage(str(number)))
        return store

    with ThreadPoolExecutor(4) as pool:
        stores = list(pool.map(work, range(4)))
    assert [sorted(near(store, "/")) for store in stores] == [list("0123")] * 4
    stores[0].drop("main")
    assert near(stores[1], "/") == []


def test_threads_share_one_store(store):
    def work(number):
        item_id = uuid4()
        for version in range(3):
            put(store, passage(f"{number}.{version}", path=f"/{number}", item_id=item_id))
            assert near(store, f"/{number}") == [f"{number}.{version}"]

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(work, range(6)))
    assert len(near(store, "/")) == 6
