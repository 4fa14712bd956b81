"""Embeddings."""

import base64

from flask import Response, jsonify

from copydesk.embeddings.offers import DEFAULT
from copydesk.embeddings.service import MAX_TEXTS
from copydesk_web.chat_api.errors import bad
from copydesk_web.chat_api.parameters import Parameters
from copydesk_web.chat_api.routing import ChatRoutes
from copydesk_web.chat_api.waiting import waited_for
from copydesk_web.context import actor, site

routes = ChatRoutes("embeddings", __name__)


@routes.post("/embeddings")
def embed() -> Response:
    body = Parameters.of_request()
    model, texts = body.optional("model", str) or DEFAULT, _texts(body)
    dimensions = body.number("dimensions", int, 1, 100_000)
    encoding = body.optional("encoding_format", str) or "float"
    if encoding not in ("float", "base64"):
        raise bad("encoding_format", "Must be float or base64.")
    with waited_for() as cancellation:
        embedded = site().embeddings.embed(actor(), model, texts, cancellation, dimensions)
    data = [
        {
            "object": "embedding",
            "index": index,
            "embedding": vector.tolist()
            if encoding == "float"
            else base64.b64encode(vector.tobytes()).decode(),
        }
        for index, vector in enumerate(embedded.vectors.astype("<f4"))
    ]
    usage = {"prompt_tokens": embedded.tokens, "total_tokens": embedded.tokens}
    warnings = {"warnings": embedded.warnings} if embedded.warnings else {}
    return jsonify({"object": "list", "model": model, "data": data, "usage": usage} | warnings)


def _texts(body: Parameters) -> list[str]:
    given = body.values.get("input")
    if isinstance(given, list) and any(isinstance(each, int | list) for each in given):
        raise bad(
            "input",
            "Tokens mean something else to each model. Send the text."
            " In LangChain, set check_embedding_ctx_length=False.",
        )
    return body.texts("input", MAX_TEXTS)
