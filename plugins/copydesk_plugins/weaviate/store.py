"""A collection for each index, and an object for each passage."""

import hashlib
from collections.abc import Collection, Iterator, Sequence
from typing import Any, TypeVar
from uuid import UUID, uuid5

import numpy as np
from numpy.typing import NDArray
from weaviate import WeaviateClient, collections
from weaviate.classes.config import Configure, DataType, Property, Tokenization, VectorDistances
from weaviate.classes.data import DataObject
from weaviate.classes.query import Filter, MetadataQuery, Sort
from weaviate.exceptions import UnexpectedStatusCodeError

from copydesk import CopydeskError, Neighbour, Passage, VectorStore
from copydesk_plugins.weaviate.server import Server

T = TypeVar("T")
Objects = collections.Collection[Any, Any]

BATCH = 500
"""Well under the 10,000 objects that Weaviate reads or deletes at once by default."""
_VECTOR = "default"
_SEE_LOG = "See its log."


def _text(name: str, kind: DataType = DataType.TEXT, *, filtered: bool = False) -> Property:
    return Property(
        name=name,
        data_type=kind,
        tokenization=Tokenization.FIELD,
        index_filterable=filtered,
        index_searchable=False,
    )


_PROPERTIES = [
    _text("item", filtered=True),
    _text("within", DataType.TEXT_ARRAY, filtered=True),
    _text("serial", filtered=True),  # The object's id again: Weaviate's own cursor cannot be filtered.
    _text("key"),
    _text("space"),
    _text("path"),
]


class WeaviateStore(VectorStore):
    def __init__(self, server: Server, prefix: str) -> None:
        self._server, self._prefix = server, prefix

    def create(self, index: str, dimensions: int) -> None:
        """Weaviate takes the dimensions from the first vector."""
        vectors = Configure.Vectors.self_provided(
            name=_VECTOR,
            vector_index_config=Configure.VectorIndex.hnsw(distance_metric=VectorDistances.COSINE),
        )
        with self._server.client() as client:
            if self._existing(client, index) is not None:
                return
            try:
                client.collections.create(self._prefix + index, properties=_PROPERTIES, vector_config=vectors)
            except UnexpectedStatusCodeError:
                if self._existing(client, index) is None:  # Or else another process was first.
                    raise

    def drop(self, index: str) -> None:
        with self._server.client() as client:
            client.collections.delete(self._prefix + index)

    def passages(self, index: str, item_ids: Collection[UUID]) -> list[Passage]:
        with self._server.client() as client:
            if (objects := self._existing(client, index)) is None:
                return []
            return [
                Passage(
                    item_id=UUID(each.properties["item"]),
                    vector=np.array(each.vector[_VECTOR], np.float32),
                    **{name: each.properties[name] for name in ("key", "space", "path")},
                )
                for each in _of_items(objects, item_ids, ["item", "key", "space", "path"], vectors=True)
            ]

    def replace(self, index: str, item_ids: Collection[UUID], passages: Sequence[Passage]) -> None:
        new = {uuid5(passage.item_id, passage.key): passage for passage in passages}
        with self._server.client() as client:
            # Writing to a missing collection would make Weaviate invent one.
            if (objects := self._existing(client, index)) is None:
                if passages:
                    raise CopydeskError(f"The index {index} is gone. Run `copydesk index rebuild`.")
                return
            stale = [each.uuid for each in _of_items(objects, item_ids, []) if each.uuid not in new]
            # Adding comes first, so that an item can be found all the while.
            for ids in _batches(new):
                if errors := objects.data.insert_many([_object(each, new[each]) for each in ids]).errors:
                    reason = next(iter(errors.values())).message
                    raise self._server.failure(f"it refused {len(errors)} passages: {reason}", _SEE_LOG)
            for ids in _batches(stale):
                if failed := objects.data.delete_many(Filter.by_id().contains_any(ids)).failed:
                    raise self._server.failure(f"it could not delete {failed} passages", _SEE_LOG)

    def nearest(
        self, index: str, vector: NDArray[np.float32], space: str, roots: Sequence[str], take: int
    ) -> list[Neighbour]:
        if not (roots and take):  # To Weaviate, a limit of 0 is its default limit.
            return []
        with self._server.client() as client:
            if (objects := self._existing(client, index)) is None:
                return []
            found = objects.query.near_vector(
                vector.tolist(),
                target_vector=_VECTOR,
                filters=Filter.by_property("within").contains_any([_subtree(space, root) for root in roots]),
                limit=take,
                return_properties=["item", "key"],
                return_metadata=MetadataQuery(distance=True),
            )
        return [
            Neighbour(
                item_id=UUID(str(each.properties["item"])),
                key=str(each.properties["key"]),
                similarity=1 - (each.metadata.distance or 0),
            )
            for each in found.objects
        ]

    def close(self) -> None:
        self._server.close()

    def _existing(self, client: WeaviateClient, index: str) -> Objects | None:
        """This asks over HTTP, which also tells at once if the server is down."""
        name = self._prefix + index
        return client.collections.use(name) if client.collections.exists(name) else None


def _of_items(
    objects: Objects, item_ids: Collection[UUID], properties: list[str], *, vectors: bool = False
) -> Iterator[Any]:
    for ids in _batches(set(item_ids)):
        wanted = rest = Filter.by_property("item").contains_any([each.hex for each in ids])
        while True:
            page = objects.query.fetch_objects(
                filters=rest,
                sort=Sort.by_property("serial"),
                limit=BATCH,
                include_vector=vectors,
                return_properties=properties,
            ).objects
            yield from page
            if len(page) < BATCH:
                break
            rest = wanted & Filter.by_property("serial").greater_than(page[-1].uuid.hex)


def _object(object_id: UUID, passage: Passage) -> DataObject[Any, None]:
    names = passage.path.split("/")
    above = ("/".join(names[:depth]) or "/" for depth in range(1, len(names) + 1))
    properties = {
        "item": passage.item_id.hex,
        "within": [_subtree(passage.space, root) for root in above],
        "serial": object_id.hex,
        "key": passage.key,
        "space": passage.space,
        "path": passage.path,
    }
    return DataObject(uuid=object_id, properties=properties, vector={_VECTOR: passage.vector.tolist()})


def _subtree(space: str, root: str) -> str:
    """A digest, because Weaviate trims even untokenized text, and `/news ` is not `/news`."""
    return hashlib.sha256(f"{space}\0{root}".encode()).hexdigest()[:32]


def _batches(values: Collection[T]) -> Iterator[list[T]]:
    listed = list(values)
    return (listed[start : start + BATCH] for start in range(0, len(listed), BATCH))
