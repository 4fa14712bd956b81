"""The official client, through Copydesk, to a real llama.cpp server with SmolLM2-135M-Instruct."""

import json

import openai
import pytest

from copydesk_web.app import create_app
from support import local_servers
from support.chat_api import ask, openai_client
from support.stand_in import use_model

CITY = {
    "type": "object",
    "properties": {"city": {"enum": ["Paris"]}},
    "required": ["city"],
    "additionalProperties": False,
}

STRICT_TEMPLATE = """
{%- for message in messages %}
{%- if message.role != ("user", "assistant")[loop.index0 % 2] %}
{{- raise_exception("Conversation roles must alternate user/assistant/user/assistant/...") }}
{%- endif %}
{{- "<|im_start|>" + message.role + "\\n" + message.content + "<|im_end|>\\n" }}
{%- endfor %}
{%- if add_generation_prompt %}{{- "<|im_start|>assistant\\n" }}{%- endif %}
"""


@pytest.fixture(scope="module")
def endpoint(tmp_path_factory, weights):
    options = "--ctx-size", 1024, "--alias", "small"
    with local_servers.llama_server(tmp_path_factory.mktemp("llama"), weights, *options) as url:
        yield url


@pytest.fixture
def client(site, endpoint):
    use_model(site, "openai", "small", {"endpoint": endpoint}, temperature=0, maxTokens=60, toolCalling=False)
    site.add_agent("plain")
    return openai_client(create_app(site.core), site.core.accounts.create_token(site.admin, "admin"))


def test_it_lists_its_model(site, client):
    assert [each.name for each in site.core.probes.models(site.admin, "local")] == ["small"]


def test_a_reply_streams_with_the_servers_usage(site, endpoint, client):
    options = {"stream": True, "stream_options": {"include_usage": True}, "stop": ["."]}
    *chunks, last = ask(client, "What is the capital of France?", "plain", **options)
    pieces = [chunk.choices[0].delta.content or "" for chunk in chunks]
    assert ("Paris" in "".join(pieces), chunks[-1].choices[0].finish_reason) == (True, "stop")
    assert last.usage.completion_tokens >= len(list(filter(None, pieces))) > 1


def test_a_reply_is_held_to_its_schema(client):
    shape = {"type": "json_schema", "json_schema": {"name": "city", "schema": CITY}}
    answer = ask(client, "Name a city in JSON.", "plain", response_format=shape)
    assert json.loads(answer.choices[0].message.content) == {"city": "Paris"}


def test_a_clients_tool_is_called(client):
    tools = [{"type": "function", "function": {"name": "weather", "parameters": CITY}}]
    answer = ask(client, "Use the tool weather for Paris.", "plain", tools=tools, tool_choice="required")
    called = answer.choices[0].message.tool_calls[0].function
    assert (called.name, json.loads(called.arguments)) == ("weather", {"city": "Paris"})


def test_a_tool_may_refer_to_its_own_definitions(client):
    place = {"$defs": {"City": CITY}, "properties": {"at": {"$ref": "#/$defs/City"}}, "required": ["at"]}
    function = {"name": "weather", "parameters": {"type": "object", "additionalProperties": False, **place}}
    options = {"tools": [{"type": "function", "function": function}], "tool_choice": "required"}
    called = (
        ask(client, "Use the tool weather for Paris.", "plain", **options).choices[0].message.tool_calls[0]
    )
    assert json.loads(called.function.arguments) == {"at": {"city": "Paris"}}


def test_what_outgrows_a_limit_says_so(client):
    assert ask(client, "Count to 100.", "plain", max_tokens=2).choices[0].finish_reason == "length"
    with pytest.raises(openai.BadRequestError, match="contextWindow"):
        ask(client, "word " * 1100, "plain")


def test_a_history_is_trimmed_though_the_profile_names_no_window(client):
    old = [{"role": role, "content": "word " * 200} for role in ("user", "assistant") * 4]
    messages = [*old, {"role": "user", "content": "What is the capital of France?"}]
    answer = client.chat.completions.create(model="plain", messages=messages, max_tokens=2)
    assert 400 < answer.usage.prompt_tokens < 1024


def test_a_template_that_insists_on_taking_turns_is_obliged(site, client, tmp_path, weights):
    options = "--ctx-size", 1024, "--chat-template", STRICT_TEMPLATE, "--jinja"
    said = [("system", "Be brief."), ("user", "Hello."), ("user", "What is the capital of France?")]
    with local_servers.llama_server(tmp_path, weights, *options) as url:
        site.change("connection", "local", settings={"endpoint": url})
        messages = [{"role": role, "content": text} for role, text in said]
        answer = client.chat.completions.create(model="plain", messages=messages, stop=["."])
    assert "Paris" in answer.choices[0].message.content
    assert "roles must alternate" in (tmp_path / "log").read_text()
