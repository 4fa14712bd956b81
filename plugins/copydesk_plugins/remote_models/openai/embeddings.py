"""The server's `/embeddings`."""

from collections.abc import Sequence
from typing import Any

import orjson

from copydesk import EmbeddingModel, EmbeddingReply, ModelCall, ModelSetup
from copydesk_plugins.remote_models.http.faults import embedding_refusal
from copydesk_plugins.remote_models.http.server import EMBEDDING_CURES, MOST_EMBEDDING_BYTES, Server


class RemoteEmbeddings(EmbeddingModel):
    def __init__(self, setup: ModelSetup[Any], server: Server | None = None) -> None:
        self._setup = setup
        self._server = server or Server(setup.settings, setup.connection)

    def embed(self, texts: Sequence[str], call: ModelCall, *, as_queries: bool) -> EmbeddingReply:
        request: dict[str, Any] = {"model": self._setup.model_id, "input": list(texts)}
        if self._setup.dimensions:  # A model of one size refuses to be told even that one.
            request["dimensions"] = self._setup.dimensions
        with self._server.explaining(call.cancellation, EMBEDDING_CURES):
            response, body = self._server.fetch(
                "embeddings", request, call.cancellation, MOST_EMBEDDING_BYTES
            )
            if response.status == 200 and (reply := _read(body, len(texts))):
                return reply
            raise embedding_refusal(response, body, self._setup.model_id, self._server.check)


def _read(body: bytes, expected: int) -> EmbeddingReply | None:
    try:
        document = orjson.loads(body)
        entries = document["data"]
        # Where the indexes are missing or all the same, the order is all there is to go by.
        if len({entry.get("index") or 0 for entry in entries}) > 1:
            by_index = {entry.get("index") or 0: entry for entry in entries}
            entries = [by_index[index] for index in range(len(entries))]
        vectors, usage = [entry["embedding"] for entry in entries], document.get("usage")
    except (ValueError, LookupError, TypeError, AttributeError):
        return None
    tokens = usage.get("prompt_tokens") or usage.get("total_tokens") if isinstance(usage, dict) else None
    is_count = isinstance(tokens, int) and 0 <= tokens < 10**9
    return (
        EmbeddingReply(vectors=vectors, input_tokens=tokens if is_count else None)
        if len(vectors) == expected
        else None
    )
