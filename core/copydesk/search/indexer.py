"""Working through the backlog, and replacing an index when its model or its place changes."""

import dataclasses
import logging
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from uuid import uuid4

from copydesk.config import Config
from copydesk.content.reach import KNOWLEDGE, SITE, Reach
from copydesk.content.store import Purpose
from copydesk.errors import ModelError
from copydesk.media.blobs import Blobs
from copydesk.plugins.registry import Registry
from copydesk.providers.chat import ModelCall
from copydesk.search.batch import Batch, require_dimensions
from copydesk.search.embedder import reason_for
from copydesk.search.indexes import PROBLEM, Index, Indexes, Recipe, read_indexes, wanted_recipe
from copydesk.search.keywords import index_keywords
from copydesk.search.resources import Resources
from copydesk.storage import Database, UnitOfWork

BATCH_ITEMS = 32
_PURPOSES: tuple[Purpose, ...] = ("search", "keywords")
_OTHER_WRITERS_SECONDS = 0.05  # On SQLite, another process only now and then looks for its turn.
FIRST_REST_SECONDS = 10
LONGEST_REST_SECONDS = 300

log = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class _Situation:
    indexes: Indexes
    wanted: Recipe | None
    """None while embeddings are off, or resting after a fault."""
    has_problem: bool
    has_work: bool


class Indexer:
    """While the model or the store is out of order, items are deferred: they have keywords and no vectors."""

    def __init__(
        self, database: Database, registry: Registry, resources: Resources, blobs: Blobs, config: Config
    ) -> None:
        self._database = database
        self._registry = registry
        self._resources = resources
        self._blobs = blobs
        self._config = config
        self._failed: Recipe | None = None
        self._rest = 0.0
        self._rests_until = 0.0

    def catch_up(self, call: ModelCall, after_batch: Callable[[], object]) -> bool:
        """False if there is work, and another thread or process is doing it."""
        if not self._look().has_work:
            return True
        lock = self._database.try_lock("search")
        if lock is None:
            return False
        try:
            while (situation := self._look()).has_work:
                call.cancellation.check()
                if not lock.is_held():
                    return False
                if not self._add_keywords(call):
                    self._advance(situation, call)
                self._resources.record_usage()
                after_batch()
        finally:
            lock.release()
        return True

    def _look(self) -> _Situation:
        with self._database.read() as uow:
            indexes, wanted = read_indexes(uow), wanted_recipe(uow, self._config)
            has_problem, has_work = (
                bool(uow.memos.get(PROBLEM)),
                any(uow.backlog.next(each, 1) for each in _PURPOSES),
            )
            if has_problem and wanted == self._failed and time.monotonic() < self._rests_until:
                wanted = None
            if wanted and not has_work:
                is_outdated = indexes.newest is not None and indexes.newest.recipe != wanted
                can_switch = indexes.building is not None and not _has_mostly_failed(uow)
                is_due = has_problem or is_outdated or can_switch or bool(indexes.retired)
                has_work = is_due or uow.indexing.has_any("deferred")
        return _Situation(indexes=indexes, wanted=wanted, has_problem=has_problem, has_work=has_work)

    def _add_keywords(self, call: ModelCall) -> bool:
        """Those that a large import left come first: they are quick, and selectors wait for them."""
        with self._database.read() as uow:
            versions = uow.backlog.next("keywords", 8 * BATCH_ITEMS)
        if versions:
            with self._database.write() as uow:
                index_keywords(uow, list(uow.content.by_ids(versions).values()))
                uow.backlog.done("keywords", versions)
            call.cancellation.sleep(_OTHER_WRITERS_SECONDS)
        return bool(versions)

    def _advance(self, situation: _Situation, call: ModelCall) -> None:
        index, wanted = None, situation.wanted
        if wanted:
            try:
                index = self._index_for(wanted, situation, call)
            except Exception as error:
                self._rest_after(wanted, error)
        with self._database.read() as uow:
            batch = Batch(uow, uow.backlog.next("search", BATCH_ITEMS if index else 8 * BATCH_ITEMS))
        batch.convert(self._registry.converters.values(), self._blobs, call)
        if wanted and index:
            try:
                store = self._resources.store(wanted.search_url)
                batch.embed(index, self._resources.embedder(wanted), store, call)
                self._rest = 0
            except Exception as error:
                index = None
                self._rest_after(wanted, error)
        with self._database.write() as uow:
            batch.save(uow, has_index=read_indexes(uow).newest is not None)
            is_done = index is not None and _wrap_up(uow)
        if is_done:
            self._drop_retired()

    def _index_for(self, wanted: Recipe, situation: _Situation, call: ModelCall) -> Index:
        indexes, index = situation.indexes, situation.indexes.newest
        if index and index.recipe == wanted and not situation.has_problem:
            return index
        store, embedder = self._resources.store(wanted.search_url), self._resources.embedder(wanted)
        dimensions = embedder.probe(call)
        if wanted.dimensions not in (None, dimensions):
            raise ModelError(
                f"The model {wanted.model_id} gives {dimensions} dimensions, not {wanted.dimensions}."
                " Remove dimensions from its profile."
            )
        index = next(
            (each for each in (indexes.serving, indexes.building) if each and each.recipe == wanted), None
        )
        # The name is new to any server that sites share.
        index = index or Index(
            name=f"copydesk_{uuid4().hex}",
            recipe=wanted,
            dimensions=dimensions,
            baseline=embedder.baseline(call),
        )
        require_dimensions(index, dimensions)
        store.create(index.name, dimensions)
        with self._database.write() as uow:
            uow.memos.set(PROBLEM, "")
            if index != indexes.newest:
                _turned_to(indexes, index).save(uow)
                uow.backlog.add_all("search")
            uow.indexing.requeue("deferred")
        return index

    def _rest_after(self, recipe: Recipe, error: Exception) -> None:
        reason = reason_for(error)
        log.warning("Search makes no vectors for now. %s", reason)
        self._rest = min(2 * self._rest or FIRST_REST_SECONDS, LONGEST_REST_SECONDS)
        asked = error.retry_after if isinstance(error, ModelError) else None
        self._failed, self._rests_until = recipe, time.monotonic() + max(self._rest, asked or 0)
        with self._database.write() as uow:
            uow.memos.set(PROBLEM, reason)

    def _drop_retired(self) -> None:
        with self._database.read() as uow:
            indexes = read_indexes(uow)
        for index in indexes.retired:
            try:
                self._resources.store(index.recipe.search_url).drop(index.name)
            except Exception as error:  # Its server may be gone for good, which may be why it was replaced.
                log.warning("The old index %s is left where it was. %s", index.name, reason_for(error))
            with self._database.write() as uow:
                uow.indexing.drop_passages(index.name)
                indexes = dataclasses.replace(indexes, retired=indexes.retired[1:])
                indexes.save(uow)


def _turned_to(indexes: Indexes, index: Index) -> Indexes:
    """A site's first index answers while it is built. A later one waits until it is whole."""
    retired = (*indexes.retired, indexes.building) if indexes.building else indexes.retired
    serving = indexes.serving or index
    return Indexes(serving=serving, building=None if serving == index else index, retired=retired)


def _has_mostly_failed(uow: UnitOfWork) -> bool:
    """Such an index is no replacement for one that works."""
    if not uow.indexing.has_any("failed"):
        return False
    counts = Counter(uow.indexing.counts(Reach(SITE))) + Counter(uow.indexing.counts(Reach(KNOWLEDGE)))
    return counts["failed"] > counts["indexed"] or not uow.indexing.has_any("indexed")


def _wrap_up(uow: UnitOfWork) -> bool:
    """In the last batch's transaction, so that the new index answers as soon as nothing is pending."""
    if uow.backlog.next("search", 1):
        return False
    if uow.indexing.has_any("deferred"):
        uow.indexing.requeue("deferred")
        return False
    indexes = read_indexes(uow)
    if indexes.building and indexes.serving and not _has_mostly_failed(uow):
        Indexes(serving=indexes.building, retired=(*indexes.retired, indexes.serving)).save(uow)
    return True
