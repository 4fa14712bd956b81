"""What a plugin implements to add the models of search."""

import abc
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from copydesk.providers.chat import ModelCall, estimate_tokens


@dataclass(frozen=True, kw_only=True)
class EmbeddingReply:
    vectors: Sequence[Sequence[float]]
    """One for each text, in order. They need not have length 1."""
    input_tokens: int | None = None
    """None if the server reported none."""


class EmbeddingModel(abc.ABC):
    """Turns texts into vectors. It is shared between threads, and making one must be quick."""

    window: int = 256
    """The most that `count_tokens` may say of a passage. Read after `prepare`."""
    batch_size: int = 32
    """The most texts in one call."""

    def prepare(self, call: ModelCall) -> None:  # noqa: B027
        """Do slow set-up, such as a download. Called before the other methods, and again if it failed."""

    def count_tokens(self, texts: Sequence[str], call: ModelCall) -> list[int]:
        """The size of each passage, with whatever the model adds to it."""
        return [estimate_tokens(text) for text in texts]

    @abc.abstractmethod
    def embed(self, texts: Sequence[str], call: ModelCall, *, as_queries: bool) -> EmbeddingReply:
        """Make one attempt. Raise `ModelError` if it fails, and `Cancelled` soon after cancellation."""

    def close(self) -> None:  # noqa: B027
        """Let go of weights and connections."""


class RankingModel(abc.ABC):
    """Reads a query together with each passage, which is slower and surer than comparing their vectors."""

    @abc.abstractmethod
    def score(self, query: str, passages: Sequence[str], call: ModelCall) -> list[float]:
        """From 0 to 1, higher for a better answer. Raise `ModelError` if it fails."""

    def close(self) -> None:  # noqa: B027
        """Let go of weights and connections."""


class LangChainEmbeddings(Protocol):
    """langchain-core's `Embeddings`, without the time that importing it takes."""

    def embed_documents(self, texts: list[str]) -> list[list[float]]: ...
    def embed_query(self, text: str) -> list[float]: ...


class Adopted(EmbeddingModel):
    def __init__(self, foreign: LangChainEmbeddings) -> None:
        self._foreign = foreign

    def embed(self, texts: Sequence[str], call: ModelCall, *, as_queries: bool) -> EmbeddingReply:
        if as_queries:
            return EmbeddingReply(vectors=[self._foreign.embed_query(text) for text in texts])
        return EmbeddingReply(vectors=self._foreign.embed_documents(list(texts)))
