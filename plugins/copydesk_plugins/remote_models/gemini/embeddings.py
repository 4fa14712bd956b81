"""The Gemini API's `batchEmbedContents`."""

from collections.abc import Sequence

from copydesk import EmbeddingModel, EmbeddingReply, ModelCall, ModelSetup
from copydesk_plugins.remote_models.gemini.server import GeminiServer, resource
from copydesk_plugins.remote_models.gemini.settings import Settings
from copydesk_plugins.remote_models.http.catalogue import count
from copydesk_plugins.remote_models.http.faults import MALFORMED, embedding_refusal
from copydesk_plugins.remote_models.http.server import EMBEDDING_CURES, MOST_EMBEDDING_BYTES, parsed, present


class GeminiEmbeddings(EmbeddingModel):
    def __init__(self, setup: ModelSetup[Settings]) -> None:
        self._setup = setup
        self._server = GeminiServer(setup.settings, setup.connection)

    def embed(self, texts: Sequence[str], call: ModelCall, *, as_queries: bool) -> EmbeddingReply:
        model = resource(self._setup.model_id)
        task = "RETRIEVAL_QUERY" if as_queries else "RETRIEVAL_DOCUMENT"
        alike = present({"model": model, "taskType": task, "outputDimensionality": self._setup.dimensions})
        # An empty part is refused.
        requests = [alike | {"content": {"parts": [{"text": text or " "}]}} for text in texts]
        with self._server.explaining(call.cancellation, EMBEDDING_CURES):
            response, body = self._server.fetch(
                f"{model}:batchEmbedContents", {"requests": requests}, call.cancellation, MOST_EMBEDDING_BYTES
            )
            if response.status == 200 and (reply := _read(body)) and len(reply.vectors) == len(texts):
                return reply
            raise embedding_refusal(response, body, self._setup.model_id, self._server.check)


def _read(body: bytes) -> EmbeddingReply | None:
    document = parsed(body)
    try:
        vectors = [embedding["values"] for embedding in document["embeddings"]]
        tokens = count(document.get("usageMetadata", {}).get("promptTokenCount"))
    except MALFORMED:
        return None
    return EmbeddingReply(vectors=vectors, input_tokens=tokens or None)
