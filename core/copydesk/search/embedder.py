"""An embedding model as search uses it: prepared once, retried, billed, and its answers checked."""

import copy
import logging
import threading
import time
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from copydesk.errors import CopydeskError, ModelError
from copydesk.providers.chat import ModelCall, estimate_tokens
from copydesk.providers.embedding import EmbeddingModel
from copydesk.providers.model import FIRST_DELAY_SECONDS, MAX_RETRIES, RETRY_BUDGET_SECONDS
from copydesk.providers.throttle import Throttle, Ticket, turn_of

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

QUERY_PATIENCE_SECONDS = 2.0

Bill = Callable[[int | None, float], None]
"""Takes a call's tokens, or None if it failed, and its seconds."""

# No query here has anything to do with any of the passages.
_QUERIES = ("how to prune roses", "mortgage interest rates", "symptoms of measles", "football transfer news")
_PASSAGES = (
    "The violin sonata has three movements, and was first performed in Vienna.",
    "Basalt forms when lava cools quickly at the surface of a volcano.",
    "Restart the router, and then install the latest driver for the printer.",
    "Trains to the airport leave from the second platform every twenty minutes.",
)

log = logging.getLogger(__name__)


def reason_for(error: Exception) -> str:
    """A plugin may raise anything."""
    if not isinstance(error, CopydeskError):
        log.error("A part of search failed.", exc_info=error)
    text = error.message if isinstance(error, CopydeskError) else f"{type(error).__name__}: {error}"
    return storable(text[:2000])


def storable(text: str) -> str:
    return text.replace("\0", "").encode(errors="replace").decode()


class Embedder:
    def __init__(
        self, model: EmbeddingModel, name: str, bill: Bill, throttle: Throttle | None = None
    ) -> None:
        self.model = model
        self._name = name
        self._bill = bill
        self._throttle = throttle
        self._lock = threading.Lock()
        self._is_prepared = False

    def prepared(self, call: ModelCall) -> EmbeddingModel:
        with self._lock:
            if not self._is_prepared:
                self.model.prepare(call)
                self._is_prepared = True
        return self.model

    def billed_to(self, bill: Bill) -> "Embedder":
        """The same model, within the same limits."""
        other = copy.copy(self)
        other._bill = bill
        return other

    def query(self, text: str, call: ModelCall) -> "NDArray[np.float32]":
        """One attempt, since someone is waiting."""
        vector: NDArray[np.float32] = self._attempt(
            [text], call, as_queries=True, patience=QUERY_PATIENCE_SECONDS
        )[0]
        return vector

    def embed(
        self,
        texts: Sequence[str],
        call: ModelCall,
        *,
        as_queries: bool = False,
        patience: float | None = None,
    ) -> "NDArray[np.float32]":
        give_up_at, retries = time.monotonic() + RETRY_BUDGET_SECONDS, 0
        while True:
            try:
                return self._attempt(texts, call, as_queries=as_queries, patience=patience)
            except ModelError as error:
                delay = (error.retry_after or 0) + FIRST_DELAY_SECONDS * 2**retries
                if not error.retryable or retries == MAX_RETRIES or time.monotonic() + delay > give_up_at:
                    raise
            call.cancellation.sleep(delay)
            retries += 1

    def probe(self, call: ModelCall) -> int:
        """Raise if the model is out of order, and otherwise return its dimensions."""
        return len(self._attempt(_PASSAGES[:1], call, as_queries=False)[0])

    def baseline(self, call: ModelCall) -> float:
        """What unrelated texts score: about 0 with some models, and over 0.7 with others."""
        queries = [self.embed([query], call, as_queries=True)[0] for query in _QUERIES]
        passages = [self.embed([passage], call)[0] for passage in _PASSAGES]
        return sum(float(query @ passage) for query in queries for passage in passages) / (
            len(queries) * len(passages)
        )

    def _attempt(
        self, texts: Sequence[str], call: ModelCall, *, as_queries: bool, patience: float | None = None
    ) -> "NDArray[np.float32]":
        call.cancellation.check()
        model, tokens = self.prepared(call), sum(map(estimate_tokens, texts))
        ticket = Ticket(cancellation=call.cancellation, model_id=self._name, tokens=tokens, patience=patience)
        with turn_of(self._throttle, ticket):
            start = time.monotonic()
            try:
                reply = model.embed(texts, call, as_queries=as_queries)
            except Exception:
                self._bill(None, time.monotonic() - start)
                raise
            ticket.tokens = tokens if reply.input_tokens is None else reply.input_tokens
        self._bill(ticket.tokens, time.monotonic() - start)
        return self._normalized(reply.vectors, len(texts))

    def _normalized(self, given: Sequence[Sequence[float]], expected: int) -> "NDArray[np.float32]":
        import numpy as np

        try:
            vectors = np.array(given, np.float64)
        except (TypeError, ValueError):
            vectors = np.empty(0)
        if vectors.ndim == 2 and len(vectors) == expected:
            lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
            if np.isfinite(lengths).all() and lengths.all():
                return np.asarray(vectors / lengths, np.float32)
        raise ModelError(
            f"The model {self._name} gave no usable vector for a text. Check that it is one for embeddings."
        )
