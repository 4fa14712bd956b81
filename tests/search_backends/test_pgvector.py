"""What is pgvector's alone: the extension, and the walk of the graph that large indexes take."""

import dataclasses
import re
from uuid import uuid4

import numpy as np
import pytest
import sqlalchemy as sa

from copydesk import CopydeskError, Passage
from copydesk_postgres import extension, vectors
from support.embeddings import MeaningSite
from support.site import Desk


@pytest.fixture
def database(postgres_server, postgres_url, tmp_path):
    postgres_server.require_pgvector()
    with Desk(tmp_path, database_url=postgres_url) as site:
        yield site.core.database


def fill(store, count, dimensions):
    """Those on the side of the first axis are under /near, and the others under /far."""
    points = np.random.default_rng(0).normal(size=(count, dimensions)).astype(np.float32)
    points /= np.linalg.norm(points, axis=1, keepdims=True)
    passages = [
        Passage(item_id=uuid4(), key=str(n), space="site", path="/far" if v[0] < -0.8 else "/near", vector=v)
        for n, v in enumerate(points)
    ]
    store.create("main", dimensions)
    store.replace("main", [each.item_id for each in passages], passages)
    return passages


def plans_of(database):
    """A list that gains the plan of each query that orders by distance."""
    plans = []

    @sa.event.listens_for(database.sql, "before_cursor_execute")
    def explain(connection, cursor, statement, parameters, *_):
        if "<#>" in statement:
            plans.append(str(cursor.execute(f"EXPLAIN {statement}", parameters).fetchall()))

    return plans


@pytest.mark.parametrize(("version", "queries"), [((0, 8), 1), ((0, 5), 2)])
def test_a_walk_of_the_graph_gets_past_what_is_out_of_reach(database, monkeypatch, version, queries):
    monkeypatch.setattr(vectors, "EXACT_UP_TO", 20)
    store = database.vectors()
    store._extension = dataclasses.replace(store._extension, version=version)
    passages, wanted, plans = fill(store, 1000, 3), np.array([1, 0, 0], np.float32), plans_of(database)
    for root in "/near", "/far":
        plans.clear()
        best = sorted((each for each in passages if each.path == root), key=lambda each: -each.vector[0])
        assert [n.key for n in store.nearest("main", wanted, "site", [root], 10)] == [
            p.key for p in best[:10]
        ]
    assert ["_near" in plan for plan in plans] == [True, False][:queries]


@pytest.mark.parametrize(
    ("dimensions", "by_graph"), [(2000, True), (2001, True), (4000, True), (4001, False)]
)
def test_long_vectors_use_the_graph_where_it_can_hold_them(database, monkeypatch, dimensions, by_graph):
    monkeypatch.setattr(vectors, "EXACT_UP_TO", 2)
    store = database.vectors()
    wanted, plans = fill(store, 8, dimensions)[3], plans_of(database)
    (found,) = store.nearest("main", wanted.vector, "site", ["/"], 1)
    assert (found.key, found.similarity) == ("3", pytest.approx(1, abs=1e-5))
    assert ["_near" in plan for plan in plans] == [by_graph]


def test_what_a_table_cannot_hold_or_be_called_is_refused(database):
    with pytest.raises(CopydeskError, match="up to 16000 dimensions"):
        database.vectors().create("main", 16_001)
    with pytest.raises(CopydeskError, match="cannot name"):
        database.vectors().drop("_pages")


def test_a_user_who_may_not_add_the_extension_is_told_what_to_ask_for(postgres_server, tmp_path):
    postgres_server.require_pgvector()
    name = f"owner_{uuid4().hex}"
    postgres_server.execute(f"CREATE ROLE {name} LOGIN")
    postgres_server.execute(f"CREATE DATABASE {name} OWNER {name}")
    with Desk(tmp_path, database_url=postgres_server.url(name).replace("copydesk@", f"{name}@")) as site:
        with pytest.raises(
            CopydeskError, match=f"superuser run CREATE EXTENSION vector in the database {name}"
        ):
            site.core.database.vectors()
        postgres_server.execute(
            f'CREATE SCHEMA "Add-ons"; GRANT USAGE ON SCHEMA "Add-ons" TO {name};'
            ' CREATE EXTENSION vector SCHEMA "Add-ons"',
            name,
        )
        store = site.core.database.vectors()
        passages = fill(store, 3, 3)
        store.replace("main", [each.item_id for each in passages], passages)
        assert store.nearest("main", passages[1].vector, "site", ["/"], 1)[0].key == "1"


def test_a_server_without_pgvector_says_what_to_install(postgres_url, tmp_path, monkeypatch):
    monkeypatch.setattr(
        extension, "_AVAILABLE", sa.text(extension._AVAILABLE.text.replace("vector", "absent"))
    )
    with MeaningSite(tmp_path, database_url=postgres_url) as site:
        site.add_page("/tea", body="Tea")
        assert re.search(r"postgresql-\d+-pgvector", site.index().problem)
        assert site.paths("tea") == ["/tea"]
