"""Ollama's `/api/embed`."""

from collections.abc import Sequence

from copydesk import EmbeddingModel, EmbeddingReply, ModelCall, ModelSetup
from copydesk_plugins.remote_models.http.server import EMBEDDING_CURES, MOST_EMBEDDING_BYTES
from copydesk_plugins.remote_models.ollama.catalogue import facts_of
from copydesk_plugins.remote_models.ollama.server import Ollama, foreign
from copydesk_plugins.remote_models.ollama.settings import Settings

_AMPLE_WINDOW = 2048


class OllamaEmbeddings(EmbeddingModel):
    def __init__(self, setup: ModelSetup[Settings]) -> None:
        self._setup = setup
        self._server = Ollama(setup)
        self._model_window = _AMPLE_WINDOW

    def prepare(self, call: ModelCall) -> None:
        with self._server.explaining(call.cancellation):
            facts = facts_of(self._server, self._setup, call.cancellation)
        self._model_window = min(facts.longest_window or _AMPLE_WINDOW, _AMPLE_WINDOW)
        self.window = min(EmbeddingModel.window, self._model_window // 2)  # Passages are sized by estimate.

    def embed(self, texts: Sequence[str], call: ModelCall, *, as_queries: bool) -> EmbeddingReply:
        request = {
            "model": self._setup.model_id,
            "input": list(texts),
            "truncate": as_queries,  # The end of a passage would be lost to search, and nobody told.
            "options": {"num_ctx": self._model_window},
            "dimensions": self._setup.dimensions,
            "keep_alive": self._setup.settings.keep_alive,
        }
        given = {name: value for name, value in request.items() if value is not None}
        with self._server.explaining(call.cancellation, EMBEDDING_CURES):
            answer = self._server.ask("api/embed", given, call.cancellation, MOST_EMBEDDING_BYTES)
            vectors, tokens = answer.get("embeddings"), answer.get("prompt_eval_count")
            if not isinstance(vectors, list) or len(vectors) != len(texts):
                raise foreign()
        is_count = isinstance(tokens, int) and 0 <= tokens < 10**9
        return EmbeddingReply(vectors=vectors, input_tokens=tokens if is_count else None)
