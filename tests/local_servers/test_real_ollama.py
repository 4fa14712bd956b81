"""A real Ollama, with SmolLM2-135M-Instruct pulled from a registry on loopback."""

import contextlib
import dataclasses
import hashlib
import json
from typing import Literal

import numpy as np
import pytest
import urllib3

from copydesk import (
    Cancelled,
    ChatRequest,
    Message,
    ModelCall,
    ModelError,
    ModelSetup,
    ToolCall,
    ToolSpec,
    tool,
)
from copydesk_plugins.remote_models.ollama import register_providers
from support import local_servers
from support.stand_in import use_model

[PROVIDER] = register_providers()
WINDOW = 256
PLAIN = "{{range .Messages}}<|im_start|>{{.Role}}\n{{.Content}}<|im_end|>\n{{end}}<|im_start|>assistant\n"
WITH_TOOLS = "{{if .Tools}}{{end}}" + PLAIN.replace(
    "{{.Content}}",
    "{{.Content}}{{if .ToolCalls}}{{range .ToolCalls}}"
    '{"name": "{{.Function.Name}}", "arguments": {{.Function.Arguments}}}{{end}}{{end}}',
)


@pytest.fixture(scope="module")
def registry():
    with local_servers.Registry() as registry:
        yield registry


@pytest.fixture(scope="module")
def setup(tmp_path_factory):
    folder = tmp_path_factory.mktemp("ollama")
    with local_servers.ollama(folder) as url:
        settings = PROVIDER.settings(endpoint=url, insecure_pulls=True)
        yield lambda model_id="", **more: ModelSetup(
            settings=settings, connection="lab", model_id=model_id, cache=folder, **more
        )


@pytest.fixture(scope="module")
def pulled(setup, registry, weights):
    def pulled(name, template):
        model_id = registry.publish(name, weights, template, num_ctx=WINDOW)
        PROVIDER.pull_model(setup(model_id), ModelCall())
        return model_id

    return pulled


@pytest.fixture(scope="module")
def small(pulled):
    return pulled("small", PLAIN)


def connected(setup):
    model = PROVIDER.connect(setup)
    model.prepare(ModelCall())
    return model


@pytest.fixture(scope="module")
def chat(setup, small):
    def chat(text, call=None, **options):
        request = ChatRequest(messages=[Message("user", text)], temperature=0, **options)
        return connected(setup(small)).chat(request, call or ModelCall())

    return chat


def test_a_pull_reports_stops_and_goes_on(site, setup, registry):
    settings = {"endpoint": setup().settings.endpoint, "insecurePulls": True}
    site.define("connection", "lab", providerId="ollama", settings=settings)
    name = registry.publish("slow", bytes(4_000_000))

    def pull(model):
        return site.core.probes.pull(site.admin, "lab", {"model": model}).follow()

    def listed():
        return [each.name for each in site.core.probes.models(site.admin, "lab")]

    registry.flowing.clear()
    try:
        with contextlib.closing(pull(name)) as reports:
            halfway = next(report for report in reports if report.done == 2_000_000)
        assert (halfway.message, halfway.total, name in listed()) == ("Downloading", 4_000_000, False)
    finally:
        registry.flowing.set()
    assert list(pull(name))[-1].message == f"{name} is ready."
    assert name in listed()
    assert "no such model" in list(pull(f"{registry.host}/test/absent"))[-1].message


def test_it_streams_and_counts(chat):
    pieces = []
    reply = chat(
        "What is the capital of France?", ModelCall(on_text=pieces.append), stop=["."], max_tokens=30
    )
    assert ("Paris" in reply.message.text, reply.finish_reason) == (True, "stop")
    assert len(pieces) > 1
    assert "".join(pieces) == reply.message.text
    assert 7 < reply.usage.input_tokens < 30
    assert reply.usage.output_tokens >= len(pieces)


def test_a_reply_is_held_to_its_schema(chat):
    schema = {"type": "object", "properties": {"city": {"enum": ["Paris"]}}, "required": ["city"]}
    reply = chat("Name a city in JSON.", schema=schema | {"additionalProperties": False}, max_tokens=40)
    assert json.loads(reply.message.text) == {"city": "Paris"}


def test_the_window_is_ours_and_nothing_is_dropped_to_fit_it(setup, small, chat):
    assert connected(setup(small, window=100_000)).window == 8192
    assert chat("Count to 100.", max_tokens=2).finish_reason == "length"
    with pytest.raises(ModelError) as raised:
        chat("word " * WINDOW)
    assert raised.value.code == "too_long"

    endless = {"type": "array", "items": {"const": 1}, "minItems": 200}
    reply = chat("word " * (WINDOW - 30), schema=endless)
    assert (reply.finish_reason, reply.usage.output_tokens < 40) == ("length", True)

    [loaded] = urllib3.request("GET", f"{setup().settings.endpoint}/api/ps").json()["models"]
    assert loaded["context_length"] == WINDOW


def test_after_a_cancelled_reply_it_answers_the_next(chat):
    call = ModelCall()
    with pytest.raises(Cancelled):
        chat("Write a long story.", dataclasses.replace(call, on_text=lambda _: call.cancellation.request()))
    assert chat("Hello", max_tokens=1).usage.output_tokens == 1


def test_a_missing_model_names_the_cure(setup, registry):
    with pytest.raises(ModelError, match="copydesk models pull") as raised:
        connected(setup(f"{registry.host}/test/absent"))
    assert raised.value.code == "unavailable"


def test_an_agent_calls_a_tool_although_the_model_has_none(site, setup, small):
    asked = []

    @tool(scope="desk")
    def opening_hours(day: Literal["Friday"]) -> str:
        """Look up the opening hours of a day."""
        asked.append(day)
        return "9 to 5"

    site.add_tools(opening_hours)
    site.add_agent("clerk", allowedToolScopeIds=["desk"], maxSteps=1)
    use_model(site, "ollama", small, {"endpoint": setup().settings.endpoint}, contextWindow=1024)
    site.run("clerk", 'Use the tool opening_hours for Friday. Start with {"tool": "opening_hours".')
    assert asked == ["Friday"]


def test_a_call_goes_through_a_template_that_has_tools(setup, pulled):
    """The model was not trained for tools, but it repeats what it has done three times."""
    model, question = connected(setup(pulled("tooled", WITH_TOOLS))), Message("user", "Hours on Friday?")
    call = Message("assistant", "", tool_calls=(ToolCall("a", "hours", '{"day": "Friday"}'),))
    messages = [question, call, Message("tool", "Ask again.", tool_call_id="a")] * 3 + [question]
    hours = ToolSpec("hours", "Hours.", {"type": "object", "properties": {"day": {"type": "string"}}})
    reply = model.chat(
        ChatRequest(messages=messages, tools=[hours], temperature=0, max_tokens=40), ModelCall()
    )
    [made] = reply.message.tool_calls
    assert (model.calls_tools, made.name, json.loads(made.arguments)) == (True, "hours", {"day": "Friday"})


def test_embeddings_have_meaning_and_a_passage_is_never_cut(setup, encoder):
    api, files = f"{setup().settings.endpoint}/api", {}
    for path in filter(lambda each: each.suffix in (".json", ".safetensors"), encoder.rglob("*")):
        digest = files[path.relative_to(encoder).as_posix()] = (
            f"sha256:{hashlib.sha256(path.read_bytes()).hexdigest()}"
        )
        urllib3.request("POST", f"{api}/blobs/{digest}", body=path.read_bytes(), timeout=120)
    recipe = {"model": "mini", "files": files, "parameters": {"num_thread": 1}, "stream": False}
    assert urllib3.request("POST", f"{api}/create", json=recipe, timeout=120).json() == {"status": "success"}

    model, call = PROVIDER.embed(setup("mini", dimensions=128)), ModelCall()
    model.prepare(call)
    reply = model.embed(["We open at nine.", "Borrow a drill.", "opening hours"], call, as_queries=False)
    hours, drill, query = np.array(reply.vectors)
    assert (len(query), hours @ query > drill @ query, reply.input_tokens > 9) == (128, True, True)
    assert len(model.embed(["word " * 600], call, as_queries=True).vectors) == 1
    with pytest.raises(ModelError) as raised:
        model.embed(["word " * 600], call, as_queries=False)
    assert raised.value.code == "too_long"
