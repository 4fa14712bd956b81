"""Search in a backup. Vectors are costly, so they are carried over. Keywords are indexed again."""

import base64
import itertools
from collections.abc import Callable, Iterator, Sequence
from typing import Any
from uuid import UUID

from copydesk.backups.archive import Reader, Writer
from copydesk.errors import CopydeskError
from copydesk.search.indexes import PROBLEM, Index, Indexes, read_indexes
from copydesk.search.keywords import index_keywords
from copydesk.search.vectors import Passage, VectorStore
from copydesk.storage import Database

ITEMS_AT_ONCE = 100


def pack_vectors(database: Database, item_ids: Callable[[], Sequence[UUID]], writer: Writer) -> list[str]:
    """Those that the database keeps. Returns the names of their indexes."""
    with database.read() as uow:
        names = [index.name for index in _in_use(read_indexes(uow)) if not index.recipe.search_url]
    for name in names:
        writer.add_lines(_member(name), _lines(database.vectors(), name, item_ids()))
    return names


def restore_search(database: Database, reader: Reader, tell: Callable[[str], None]) -> None:
    with database.read() as uow:
        old = read_indexes(uow)
    kept = [index for index in _in_use(old) if index.name in reader.manifest.indexes]
    if kept:
        try:
            store = database.vectors()
        except CopydeskError as error:  # PostgreSQL lacks pgvector.
            tell(error.message)
            kept = []
        for index in kept:
            _load(store, index, reader)
    with database.write() as uow:
        # The others are forgotten and not retired: this site must never drop or change the old site's.
        Indexes(serving=next(iter(kept), None), building=next(iter(kept[1:]), None)).save(uow)
        for index in {*_in_use(old), *old.retired} - set(kept):
            uow.indexing.drop_passages(index.name)
        if kept != _in_use(old):
            uow.backlog.add_all("search")
            tell("The vectors were not restored. A server or worker makes them again. Keywords work now.")
        uow.memos.set(PROBLEM, "")
        uow.backlog.add_all("keywords")
        while versions := uow.backlog.next("keywords", 2 * ITEMS_AT_ONCE):
            index_keywords(uow, list(uow.content.by_ids(versions).values()))
            uow.backlog.done("keywords", versions)


def _in_use(indexes: Indexes) -> list[Index]:
    return [index for index in (indexes.serving, indexes.building) if index]


def _member(index: str) -> str:
    return f"vectors/{index}.jsonl"


def _lines(store: VectorStore, index: str, item_ids: Sequence[UUID]) -> Iterator[list[Any]]:
    for start in range(0, len(item_ids), ITEMS_AT_ONCE):
        passages = store.passages(index, item_ids[start : start + ITEMS_AT_ONCE])
        for each in sorted(passages, key=lambda passage: passage.item_id):
            vector = base64.b64encode(each.vector.astype("<f4").tobytes()).decode()
            yield [each.item_id, each.key, each.space, each.path, vector]


def _load(store: VectorStore, index: Index, reader: Reader) -> None:
    store.create(index.name, index.dimensions)
    passages = (_passage(*line) for line, _ in reader.lines(_member(index.name)))
    by_item = ((key, list(own)) for key, own in itertools.groupby(passages, lambda each: each.item_id))
    while batch := dict(itertools.islice(by_item, ITEMS_AT_ONCE)):
        store.replace(index.name, batch, [passage for own in batch.values() for passage in own])


def _passage(item_id: str, key: str, space: str, path: str, vector: str) -> Passage:
    import numpy as np

    values = np.frombuffer(base64.b64decode(vector), "<f4")
    return Passage(item_id=UUID(item_id), key=key, space=space, path=path, vector=values)
