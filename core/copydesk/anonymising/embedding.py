"""An embedding model that is shown placeholders."""

from collections.abc import Callable, Sequence

from copydesk.anonymising.veil import Veils
from copydesk.providers.chat import ModelCall
from copydesk.providers.embedding import EmbeddingModel, EmbeddingReply


class AnonymisedEmbeddings(EmbeddingModel):
    def __init__(self, model: EmbeddingModel, prepare_veils: Callable[[ModelCall], Veils]) -> None:
        self._model = model
        self._prepare_veils = prepare_veils
        self.window, self.batch_size = model.window, model.batch_size

    def prepare(self, call: ModelCall) -> None:
        self._model.prepare(call)
        self.window, self.batch_size = self._model.window, self._model.batch_size

    def count_tokens(self, texts: Sequence[str], call: ModelCall) -> list[int]:
        return self._model.count_tokens(texts, call)

    def embed(self, texts: Sequence[str], call: ModelCall, *, as_queries: bool) -> EmbeddingReply:
        """Each text has its own veil, so that its vector does not depend on its batch."""
        veils = self._prepare_veils(call)
        return self._model.embed(
            [veils(call).hide_alone(text) for text in texts], call, as_queries=as_queries
        )

    def close(self) -> None:
        self._model.close()
