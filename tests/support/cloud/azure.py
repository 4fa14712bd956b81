"""An Azure resource, and Entra ID. The deployment `reasoner` refuses what OpenAI's reasoning models do."""

import json
import re

from support.cloud.stand_in import KEY, Refusal, StandIn, in_pieces

DEPLOYMENTS = ("writer", "reasoner", "meaning")
APPLICATION = {"tenant_id": "contoso.example", "client_id": "app-1", "client_secret": "s3cret~&=+value"}


def error(code, message, **more):
    return {"error": {"code": code, "message": message, **more}}


def need(condition, message):
    if not condition:
        raise Refusal(400, error(None, message, type="invalid_request_error"))


class Azure(StandIn):
    lists_deployments = True
    token, token_seconds = "token-1", 3599

    def answer(self, request):
        if request.path == f"/{APPLICATION['tenant_id']}/oauth2/v2.0/token":
            return self._sign_in(request.body)
        if request.headers.get("api-key") != KEY and request.headers.get("Authorization") not in (
            f"Bearer {self.token}",
            f"Bearer {KEY}",
        ):
            raise Refusal(401, error("401", "Access denied due to invalid subscription key."))
        version = request.query.get("api-version")
        if (request.path, version, self.lists_deployments) == (
            "/openai/deployments",
            "2023-03-15-preview",
            True,
        ):
            return {"object": "list", "data": [{"id": name, "object": "deployment"} for name in DEPLOYMENTS]}
        if request.path == ("/openai/models" if version else "/openai/v1/models"):
            return {"object": "list", "data": [{"id": "gpt-4.1", "object": "model"}]}
        style = "deployments/(?P<name>[^/]+)" if version else "v1"
        if not (
            route := re.fullmatch(f"/openai/{style}/(?P<task>chat/completions|embeddings)", request.path)
        ):
            raise Refusal(404, error("404", "Resource not found"))
        name = route["name"] if version else request.body["model"]
        if name not in DEPLOYMENTS:
            raise Refusal(
                404, error("DeploymentNotFound", "The API deployment for this resource does not exist.")
            )
        if route["task"] == "embeddings":
            return _embeddings(request.body)
        _check_parameters(request.body, name, version)
        _check_messages(request.body["messages"])
        return self.stream(lambda turn: _chunks(turn, request.body, len(self.requests)))

    def _sign_in(self, form):
        expected = {name: APPLICATION[name] for name in ("client_id", "client_secret")}
        scope = "https://cognitiveservices.azure.com/.default"
        if form != {"grant_type": "client_credentials", "scope": scope, **expected}:
            words = f"AADSTS7000215: Invalid client secret {form['client_secret']}. Trace ID: 1"
            raise Refusal(401, {"error": "invalid_client", "error_description": words})
        return {"token_type": "Bearer", "expires_in": self.token_seconds, "access_token": self.token}


def _embeddings(body):
    rest = [1.0] * (body.get("dimensions", 8) - 1)
    data = [{"index": at, "embedding": [float(len(text)), *rest]} for at, text in enumerate(body["input"])]
    return {"object": "list", "data": data, "usage": {"prompt_tokens": 4, "total_tokens": 4}}


def _check_parameters(body, name, version):
    need(len(body.get("stop", ())) <= 4, "Invalid 'stop': array too long.")
    if version and version < "2024-09":
        for key in ("max_completion_tokens", "stream_options"):
            need(key not in body, f"Unrecognized request argument supplied: {key}")
    if name != "reasoner":
        need(
            body.get("max_completion_tokens", 0) <= 4096, "max_tokens is too large. This model supports 4096."
        )
        return
    cure = "Use 'max_completion_tokens' instead."
    need(
        "max_tokens" not in body,
        f"Unsupported parameter: 'max_tokens' is not supported with this model. {cure}",
    )
    need(
        body.get("temperature", 1) == 1,
        "Unsupported value: 'temperature' does not support 0.2 with this model.",
    )
    for key in ("top_p", "stop"):
        need(key not in body, f"Unsupported parameter: '{key}' is not supported with this model.")
    need(
        "tools" not in body or body.get("reasoning_effort") == "none",
        "Function tools with reasoning_effort are not supported for gpt-5.6 in /v1/chat/completions."
        " To use function tools, use /v1/responses or set reasoning_effort to 'none'.",
    )


def _check_messages(messages):
    awaited = []
    for message in [*messages, {"role": "user"}]:
        if message["role"] == "tool":
            need(
                message["tool_call_id"] in awaited, "messages with role 'tool' must respond to 'tool_calls'."
            )
            awaited.remove(message["tool_call_id"])
            continue
        need(not awaited, "'tool_calls' must be followed by tool messages responding to each 'tool_call_id'.")
        for call in message.get("tool_calls", ()):
            need(len(call["id"]) <= 40, "Invalid 'messages[1].tool_calls[0].id': string too long.")
            for key in call.keys() - {"id", "type", "function"}:
                need(False, f"Unknown parameter: 'messages[1].tool_calls[0].{key}'.")
            awaited.append(call["id"])


def _chunks(turn, body, number):
    def chunk(delta, finish=None):
        choice = {"index": 0, "delta": delta, "finish_reason": finish, "content_filter_results": {}}
        return {**about, "choices": [choice]}

    about = {"id": "chatcmpl-1", "object": "chat.completion.chunk", "created": 1, "model": "gpt-4.1"}
    yield {"id": "", "object": "", "created": 0, "model": "", "choices": [], "prompt_filter_results": []}
    yield chunk({"role": "assistant", "content": ""})
    yield from (chunk({"reasoning_content": piece}) for piece in in_pieces(turn.thinking))
    yield from (chunk({"content": piece}) for piece in in_pieces(turn.text))
    for at, (name, arguments) in enumerate(turn.calls):
        start = {"id": f"call_{number}_{at}", "type": "function", "function": {"name": name, "arguments": ""}}
        yield chunk({"tool_calls": [{"index": at, **start}]})
        for piece in in_pieces(json.dumps(arguments)):
            yield chunk({"tool_calls": [{"index": at, "function": {"arguments": piece}}]})
    yield chunk({}, turn.finish or ("tool_calls" if turn.calls else "stop"))
    if "stream_options" in body:
        yield {
            **about,
            "choices": [],
            "usage": {"prompt_tokens": 30, "completion_tokens": 12, "total_tokens": 42},
        }
    yield "[DONE]"
