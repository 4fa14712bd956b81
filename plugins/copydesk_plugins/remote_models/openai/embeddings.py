"""The server's `/embeddings`."""

from collections.abc import Sequence
from typing import Any

import orjson

from copydesk import EmbeddingModel, EmbeddingReply, ModelCall, ModelError, ModelSetup
from copydesk_plugins.remote_models.http.faults import embedding_refusal
from copydesk_plugins.remote_models.http.server import Server
from copydesk_plugins.remote_models.openai.settings import Settings

_MOST_BYTES = 100_000_000
_CURES = {
    "too_long": " Choose a model that reads 512 tokens or more.",
    "interrupted": " Read the server's log.",
}


class RemoteEmbeddings(EmbeddingModel):
    def __init__(self, setup: ModelSetup[Settings]) -> None:
        self._setup = setup
        self._server = Server(setup.settings, setup.connection)

    def embed(self, texts: Sequence[str], call: ModelCall, *, as_queries: bool) -> EmbeddingReply:
        try:
            return self._exchange(texts, call)
        except ModelError as error:
            call.cancellation.check()  # Hanging up looks like a fault of the server's.
            raise self._server.explained(error, _CURES) from None  # The cause may quote the key.

    def _exchange(self, texts: Sequence[str], call: ModelCall) -> EmbeddingReply:
        request: dict[str, Any] = {"model": self._setup.model_id, "input": list(texts)}
        if self._setup.dimensions:  # A model of one size refuses to be told even that one.
            request["dimensions"] = self._setup.dimensions
        body = bytearray()
        with self._server.request(
            "embeddings", orjson.dumps(request), "application/json", call.cancellation
        ) as response:
            for piece in response:
                body += piece
                if len(body) > _MOST_BYTES:
                    raise ModelError(f"The server's answer is over {_MOST_BYTES // 10**6} MB. Read its log.")
        if response.status == 200 and (reply := _read(body, len(texts))):
            return reply
        raise embedding_refusal(response, bytes(body), self._setup.model_id)


def _read(body: bytearray, expected: int) -> EmbeddingReply | None:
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
