"""`claude-haiku-4-5` samples and can be forced to call. `claude-opus-5-5` does neither."""

import base64
import hashlib
import json
import re

from support.cloud.stand_in import KEY, Refusal, StandIn, in_pieces, subschemas

MODELS = {"claude-haiku-4-5": (200_000, 64_000), "claude-opus-5-5": (1_000_000, 128_000), "claude-x": (9, 9)}
_FIELDS = {
    *("model", "messages", "max_tokens", "system", "stream", "tools", "tool_choice"),
    *("temperature", "top_p", "stop_sequences", "output_config", "thinking", "cache_control"),
}
_BLOCKS = {
    "text": {"text"},
    "image": {"source"},
    "tool_use": {"id", "name", "input"},
    "tool_result": {"tool_use_id", "content"},
    "thinking": {"thinking", "signature"},
    "redacted_thinking": {"data"},
}
_KEYWORDS = {
    *("type", "enum", "const", "anyOf", "allOf", "$ref", "$defs", "description", "title", "format"),
    *("properties", "required", "additionalProperties", "items", "minItems"),
}


def error(kind, message, **more):
    return {"type": "error", "error": {"type": kind, "message": message, **more}}


def need(condition, message):
    if not condition:
        raise Refusal(400, error("invalid_request_error", message))


def signature(thinking, body):
    """Bound to the conversation, as the newer models' are."""
    return hashlib.sha256(f"{thinking}{body.get('system')}".encode()).hexdigest()


class Anthropic(StandIn):
    def answer(self, request):
        headers = request.headers
        if headers.get("x-api-key") != KEY and headers.get("Authorization") != f"Bearer {KEY}":
            raise Refusal(401, error("authentication_error", "invalid x-api-key"))
        version = headers.get("anthropic-version")
        need(version in ("2023-06-01", "2026-10-21"), "anthropic-version: header is required")
        is_sampled = request.body.keys() & {"temperature", "top_p"}
        need(version == "2023-06-01" or not is_sampled, "temperature: Extra inputs are not permitted")
        if request.path == "/v1/models":
            return _page(request.query.get("after_id"))
        name = (
            request.body.get("model")
            if request.path == "/v1/messages"
            else request.path[len("/v1/models/") :]
        )
        if name not in MODELS:
            raise Refusal(404, error("not_found_error", f"model: {name}"))
        if not request.body:
            return _entry(name)
        _check_parameters(request.body)
        _check_schemas(request.body)
        _check_messages(request.body)
        return self.stream(lambda turn: _events(turn, request.body, len(self.requests)))

    def frame(self, event):
        return f"event: {event['type']}\ndata: {json.dumps(event)}\n\n"


def _entry(name):
    window, longest = MODELS[name]
    about = {
        "type": "model",
        "display_name": name,
        "created_at": "2026-01-01T00:00:00Z",
        "lifecycle": "active",
    }
    adaptive = {"supported": name == "claude-opus-5-5"}
    about["capabilities"] = {"thinking": {"types": {"adaptive": adaptive}}}
    return {"id": name, "max_input_tokens": window, "max_tokens": longest, **about}


def _page(after):
    names = list(MODELS)
    rest = names[names.index(after) + 1 :] if after else names
    page = rest[:2]
    return {
        "data": list(map(_entry, page)),
        "has_more": len(rest) > 2,
        "first_id": page[0],
        "last_id": page[-1],
    }


def _check_parameters(body):
    need(body.keys() <= _FIELDS, f"{body.keys() - _FIELDS}: Extra inputs are not permitted")
    need("max_tokens" in body, "max_tokens: Field required")
    need(body["max_tokens"] <= MODELS[body["model"]][1], "max_tokens: more than the maximum allowed")
    need(0 <= body.get("temperature", 0) <= 1, "temperature: range: 0..1")
    need(not {"temperature", "top_p"} <= body.keys(), "`temperature` and `top_p` cannot both be specified")
    need(
        all(map(str.strip, body.get("stop_sequences", ()))), "each stop sequence must contain non-whitespace"
    )
    if body["model"] == "claude-opus-5-5":
        for name in ("temperature", "top_p"):
            need(name not in body, f"`{name}` is deprecated for this model.")
        need(
            "tool_choice" not in body, 'tool_choice: type "tool" and "any" are not supported for this model.'
        )
        is_disabled = body.get("thinking") == {"type": "disabled"}
        need(not is_disabled, '"thinking.type.disabled" is not supported for this model.')
    else:
        has_effort = "effort" in body.get("output_config", {})
        need(not has_effort, "output_config.effort: This model does not support the effort parameter.")


def _check_schemas(body):
    for tool in body.get("tools", ()):
        need(tool["input_schema"].get("type") == "object", "tools.0.custom.input_schema.type: Field required")
        combined = tool["input_schema"].keys() & {"oneOf", "allOf", "anyOf"}
        need(not combined, "input_schema does not support oneOf, allOf, or anyOf at the top level")
    for node in subschemas(body.get("output_config", {}).get("format", {}).get("schema")):
        place = "output_config.format.schema:"
        need(node.keys() <= _KEYWORDS, f"{place} {node.keys() - _KEYWORDS} is not supported")
        need(node.get("minItems", 0) < 2, f"{place} 'minItems' values other than 0 or 1 are not supported")
        need(node.get("$ref") != "#", f"{place} Circular reference detected in schema definitions")
        is_closed = node.get("type") != "object" or node.get("additionalProperties") is False
        need(is_closed, f"{place} 'additionalProperties' must be explicitly set to false")


def _check_messages(body):
    need(body["messages"], "messages: at least one message is required")
    need(body["messages"][-1]["role"] == "user", "This model does not support assistant message prefill.")
    awaited, seen = [], set()
    for message in body["messages"]:
        need(message["role"] in ("user", "assistant"), "messages: Unexpected role")
        need(message["content"], "all messages must have non-empty content")
        blocks = message["content"]
        blocks = [{"type": "text", "text": blocks}] if isinstance(blocks, str) else blocks
        results = [block["tool_use_id"] for block in blocks if block["type"] == "tool_result"]
        need(sorted(results) == sorted(awaited), "`tool_use` ids were found without `tool_result` blocks")
        need(all(block["type"] == "tool_result" for block in blocks[: len(results)]), "results must be first")
        awaited = [block["id"] for block in blocks if block["type"] == "tool_use"]
        for block in blocks:
            _check_block(block, body, seen)


def _check_block(block, body, seen):
    need(block.keys() - {"type"} <= _BLOCKS[block["type"]], "Extra inputs are not permitted")
    match block:
        case {"type": "text"}:
            need(block["text"].strip(), "text content blocks must contain non-whitespace text")
        case {"type": "tool_use"}:
            need(re.fullmatch("[a-zA-Z0-9_-]+", block["id"]), "tool_use.id: String should match pattern")
            need(block["id"] not in seen, "`tool_use` ids must be unique")
            need(block["name"] and isinstance(block["input"], dict), "tool_use.input: Should be a dictionary")
            seen.add(block["id"])
        case {"type": "thinking"}:
            is_signed = block["signature"] == signature(block["thinking"], body)
            need(is_signed, "messages.1.content.0: Invalid `signature` in `thinking` block.")
        case {"source": {"type": "base64", "data": data, "media_type": kind}}:
            need(re.fullmatch("image/(png|jpeg|gif|webp)", kind) and base64.b64decode(data), "Bad image")


def _blocks(turn, body, number):
    if turn.thinking:
        deltas = [{"type": "thinking_delta", "thinking": piece} for piece in in_pieces(turn.thinking)]
        signed = {"type": "signature_delta", "signature": signature(turn.thinking, body)}
        yield {"type": "thinking", "thinking": "", "signature": ""}, [*deltas, signed]
        yield {"type": "redacted_thinking", "data": "c2VjcmV0"}, []
    if turn.text:
        yield (
            {"type": "text", "text": ""},
            [{"type": "text_delta", "text": each} for each in in_pieces(turn.text)],
        )
    for at, (name, arguments) in enumerate(turn.calls):
        pieces = ["", *in_pieces(json.dumps(arguments) if arguments else "")]
        start = {"type": "tool_use", "id": f"toolu_{number}_{at}", "name": name, "input": {}}
        yield start, [{"type": "input_json_delta", "partial_json": piece} for piece in pieces]


def _events(turn, body, number):
    usage = {"input_tokens": 10, "cache_read_input_tokens": 15, "cache_creation_input_tokens": 5}
    message = {"id": "msg_1", "type": "message", "role": "assistant", "model": body["model"], "content": []}
    yield {"type": "message_start", "message": {**message, "usage": {**usage, "output_tokens": 1}}}
    yield {"type": "ping"}
    for index, (start, deltas) in enumerate(_blocks(turn, body, number)):
        yield {"type": "content_block_start", "index": index, "content_block": start}
        yield from ({"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas)
        yield {"type": "content_block_stop", "index": index}
    reason = turn.finish or ("tool_use" if turn.calls else "end_turn")
    yield {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": {"output_tokens": 12}}
    yield {"type": "message_stop"}
