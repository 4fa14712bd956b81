from uuid import uuid4

import numpy as np
import pytest

from copydesk import Passage
from copydesk_sqlite import vectors
from support.services import until

EAST, NORTH = np.float32([1, 0]), np.float32([0, 1])


@pytest.fixture
def stores(site):
    """Two, as two processes would have."""
    writer, reader = site.core.database.vectors(), site.core.database.vectors()
    writer.create("a", 2)
    yield writer, reader
    reader.close()


def put(store, item_id, path="/p", **by_key):
    passages = [Passage(item_id=item_id, key=k, space="site", path=path, vector=v) for k, v in by_key.items()]
    store.replace("a", [item_id], passages)


def keys(store, root="/"):
    return [each.key for each in store.nearest("a", EAST, "site", [root], 5)]


def test_a_copy_in_memory_follows_another_process(stores):
    (writer, reader), page = stores, uuid4()
    put(writer, page, far=NORTH, near=EAST)
    assert keys(reader) == keys(reader, "/p") == ["near", "far"]
    put(writer, page, "/page", moved=EAST)
    assert (keys(reader), keys(reader, "/p")) == (["moved"], [])
    put(writer, page)
    assert keys(reader) == []
    put(writer, page, back=EAST)
    assert keys(reader) == ["back"]
    writer.drop("a")
    writer.create("a", 2)
    put(writer, uuid4(), new=NORTH)
    assert keys(reader) == ["new"]


def test_replaced_rows_do_not_pile_up(stores):
    (writer, reader), page = stores, uuid4()
    for turn in range(20):
        put(writer, page, **{f"{turn}-{n}": NORTH if n else EAST for n in range(300)})
        assert keys(reader)[0] == f"{turn}-0"
    assert len(reader._matrices["a"]._keys) < 2500


def test_an_idle_copy_is_let_go_and_read_again(stores, monkeypatch):
    writer, reader = stores
    monkeypatch.setattr(vectors, "IDLE_SECONDS", 0.01)
    put(writer, uuid4(), near=EAST)
    assert keys(reader) == ["near"]
    until(lambda: not reader._matrices)
    assert keys(reader) == ["near"]
