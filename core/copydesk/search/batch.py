"""Some items from the backlog, on their way into the index."""

import functools
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING
from uuid import UUID

from copydesk.content.items import MAX_PAGE_CHARACTERS, Item, StoredFile
from copydesk.errors import CopydeskError, InvalidInput, ModelError
from copydesk.media.blobs import Blobs
from copydesk.media.converters import Converter, by_suffix
from copydesk.providers.chat import ModelCall
from copydesk.search.chunks import Chunk, chunks_of
from copydesk.search.embedder import Embedder, reason_for, storable
from copydesk.search.indexes import Index
from copydesk.search.keywords import file_texts_of, index_keywords
from copydesk.search.sections import sections_of
from copydesk.search.store import FileText, Outcome, PassageText
from copydesk.search.vectors import Passage, VectorStore
from copydesk.storage import UnitOfWork

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray


class Batch:
    """Read in one transaction and saved in another, with the slow work between them."""

    def __init__(self, uow: UnitOfWork, versions: Mapping[UUID, int]) -> None:
        self._versions = versions
        self._items = {item.id: item for item in uow.content.by_ids(versions).values() if not item.deleted}
        states = uow.indexing.states(self._items)
        self._outdated = {item_id for item_id, state in states.items() if state == "outdated"}
        self._texts = file_texts_of(
            uow, [item for item in self._items.values() if item.id not in self._outdated]
        )
        self._converted: dict[UUID, FileText] = {}
        self._outcomes: dict[UUID, Outcome] = {}
        self._chunks: dict[UUID, list[Chunk]] = {}
        self._vectors: dict[str, NDArray[np.float32]] = {}
        self._index: Index | None = None

    def convert(self, converters: Iterable[Converter], blobs: Blobs, call: ModelCall) -> None:
        for item in self._items.values():
            if (
                item.file
                and item.id not in self._texts
                and (converter := by_suffix(converters, item.file.name))
            ):
                call.cancellation.check()
                try:
                    text = self._texts[item.id] = _text_of(item.file, converter, blobs)
                    self._converted[item.id] = FileText(item.file.digest, text)
                except Exception as error:
                    self._outcomes[item.id] = Outcome("failed", reason_for(error))
            if item.id in self._texts and not self._texts[item.id].strip():
                self._outcomes[item.id] = Outcome("empty")

    def embed(self, index: Index, embedder: Embedder, store: VectorStore, call: ModelCall) -> None:
        """Raises only if the model or the store is out of order. Any other fault is one item's."""
        model = embedder.prepared(call)
        count = functools.partial(model.count_tokens, call=call)
        self._vectors = {passage.key: passage.vector for passage in store.passages(index.name, self._items)}
        for item in self._items.values():
            try:
                self._chunks[item.id] = chunks_of(
                    sections_of(item, self._texts.get(item.id, "")), model.window, count
                )
            except Exception as error:
                self._blame(item.id, error, embedder, call)
        try:
            self._fill([chunk for own in self._chunks.values() for chunk in own], index, embedder, call)
        except Exception:  # Short pages share a call. Find out whose fault it was.
            embedder.probe(call)
            for item_id, chunks in self._chunks.items():
                try:
                    self._fill(chunks, index, embedder, call)
                except Exception as error:
                    self._blame(item_id, error, embedder, call)
        passages = [
            Passage(
                item_id=item.id,
                key=chunk.key,
                space=item.space,
                path=item.path,
                vector=self._vectors[chunk.key],
            )
            for item, chunk in self._embedded()
        ]
        store.replace(index.name, list(self._versions), passages)
        self._index = index

    def save(self, uow: UnitOfWork, *, has_index: bool) -> None:
        gone = [item_id for item_id in self._versions if item_id not in self._items]
        uow.indexing.forget(gone)
        uow.indexing.set_file_texts(self._converted)
        # As they are now: one may have been edited meanwhile.
        index_keywords(uow, list(uow.content.by_ids({*self._converted, *self._outdated}).values()))
        if self._index:
            texts = [
                PassageText(
                    item_id=item.id,
                    key=chunk.key,
                    version=item.version,
                    title=chunk.section.title[:255],
                    heading=chunk.section.heading,
                    text=chunk.text,
                )
                for item, chunk in self._embedded()
            ]
            uow.indexing.set_passages(self._index.name, self._items, texts)
            usual = {each: Outcome("indexed" if self._chunks.get(each) else "empty") for each in self._items}
            uow.indexing.set_outcomes(usual | self._outcomes)
        else:  # The vectors of what is gone must still be removed.
            deferred = dict.fromkeys([*self._items, *(gone if has_index else ())], Outcome("deferred"))
            uow.indexing.set_outcomes(deferred | self._outcomes)
        uow.backlog.done("search", self._versions)

    def _fill(self, chunks: Sequence[Chunk], index: Index, embedder: Embedder, call: ModelCall) -> None:
        missing = list({chunk.key: chunk for chunk in chunks if chunk.key not in self._vectors}.values())
        size = embedder.model.batch_size
        for start in range(0, len(missing), size):
            some = missing[start : start + size]
            vectors = embedder.embed([chunk.embedded for chunk in some], call)
            require_dimensions(index, len(vectors[0]))
            self._vectors.update(zip((chunk.key for chunk in some), vectors, strict=True))

    def _blame(self, item_id: UUID, error: Exception, embedder: Embedder, call: ModelCall) -> None:
        if isinstance(error, CopydeskError) and error.code in ("rate_limited", "dimensions"):
            raise error
        embedder.probe(call)
        self._outcomes[item_id] = Outcome("failed", reason_for(error))

    def _embedded(self) -> list[tuple[Item, Chunk]]:
        """A failed item keeps what it has, so that a retry pays only for the rest."""
        return [
            (self._items[item_id], chunk)
            for item_id, chunks in self._chunks.items()
            for chunk in chunks
            if chunk.key in self._vectors
        ]


def require_dimensions(index: Index, dimensions: int) -> None:
    if dimensions != index.dimensions:
        raise ModelError(
            f"The model {index.recipe.model_id} now gives {dimensions} dimensions, and the index has"
            f" {index.dimensions}. Rebuild the index.",
            code="dimensions",
        )


def _text_of(file: StoredFile, converter: Converter, blobs: Blobs) -> str:
    try:
        data = blobs.path(file.digest).read_bytes()
    except OSError as error:
        raise CopydeskError(
            f"The file {file.name} cannot be read: {error.strerror}. Upload it again."
        ) from error
    text = converter.convert(data)
    if len(text) > MAX_PAGE_CHARACTERS:
        raise InvalidInput(f"{file.name} holds more than {MAX_PAGE_CHARACTERS:,} characters. Split it.")
    return storable(text)
