import base64
import json

import openai
import pydantic
import pytest

from copydesk import ChatReply, Message, ModelError, Usage
from copydesk.testing import call
from support.chat_api import ask
from support.chatting import add_mailer
from support.sessions import Chat, retitle, seen

WEATHER = {"type": "function", "function": {"name": "weather", "parameters": {"type": "object"}}}
PNG = "data:image/png;base64," + base64.b64encode(b"\x89PNG\r\n\x1a\n").decode()


@pytest.fixture(params=["whole", "streamed"])
def complete(request, client):
    """The official client gathers a stream into a completion, so one test covers both ways."""

    def streamed(**options):
        state = openai.lib.streaming.chat.ChatCompletionStreamState()
        for chunk in client.chat.completions.create(
            stream=True, stream_options={"include_usage": True}, **options
        ):
            state.handle_chunk(chunk)
            extras.update(chunk.model_extra)
        return state.current_completion_snapshot.model_copy(update=extras)

    def completed(text="Hello", **options):
        options = {"model": "assistant", "messages": [{"role": "user", "content": text}]} | options
        extras.clear()
        return client.chat.completions.create(**options) if request.param == "whole" else streamed(**options)

    extras = {}
    return completed


def reply(text, finish_reason="stop", *calls, usage=None):
    return ChatReply(
        message=Message("assistant", text, tool_calls=calls), finish_reason=finish_reason, usage=usage
    )


def offered(site):
    return [tool.name for tool in site.model.requests[-1].tools]


def allowed(mode, *names):
    tools = [{"type": "function", "function": {"name": name}} for name in names]
    return {"type": "allowed_tools", "allowed_tools": {"mode": mode, "tools": tools}}


def test_a_reply_has_its_text_usage_and_a_stored_run(site, api, complete):
    site.model.script(reply('Grüße, "Welt"\n😀', usage=Usage(7, 3)))
    done = complete()
    choice, usage = done.choices[0], done.usage
    assert (choice.message.content, choice.finish_reason) == ('Grüße, "Welt"\n😀', "stop")
    assert (done.model, usage.prompt_tokens, usage.completion_tokens, usage.total_tokens) == (
        "assistant",
        7,
        3,
        10,
    )
    run = api("GET", f"runs/{done.run_id}")
    assert (run["status"], run["output"]) == ("completed", choice.message.content)
    logged = site.events(run)
    assert "".join(event.data["text"] for event in logged if event.type == "text") == run["output"]


def test_an_edit_is_staged_and_the_reply_links_to_its_review(site, client_for, complete):
    site.add_page("/hours", title="Hours")
    edit = call("set_field", path="/hours", field="title", value="Open")
    site.model.script(reply("One moment.", "stop", edit), "Done.")
    done = complete()
    url = done.change_set["url"]
    assert done.choices[0].message.content == f"One moment.\n\nDone.\n\nReview the changes: {url}"
    assert (done.change_set["status"], site.page("/hours").fields["title"]) == ("pending", "Hours")
    assert "/hours" in client_for("admin").get(url).text


def test_the_model_is_not_shown_the_review_link_as_its_own_words(site, client):
    site.add_page("/hours", title="Hours")
    site.model.script(retitle("Open"), "Done.", "Gladly.")
    chat = Chat(client)
    chat.say("Retitle it")
    chat.say("Thanks")
    assert seen(site) == ["Retitle it", "Done.", "Thanks"]


@pytest.mark.parametrize(
    ("pages", "told"), [([], "It has finished."), (["/a", "/b"], "1 page done, 1 failed, 0 skipped.")]
)
def test_a_workflow_without_words_says_how_it_went(site, complete, pages, told):
    def check(step, path):
        if path == "/b":
            raise ModelError("It went wrong.")

    def work(flow):
        flow.map("pages", pages, check)

    site.add_workflow(work)
    done = complete(model="flow")
    assert done.choices[0].message.content == f"{told} See the run: http://localhost/runs/{done.run_id}"


def test_a_call_that_needs_approval_says_where_to_give_it(site, client_for, complete):
    sent = add_mailer(site)
    site.model.script(call("send_mail", to="a@example.com"))
    done = complete()
    assert (done.waiting["reason"], sent) == ("approval", [])
    assert done.choices[0].message.content.endswith(done.waiting["url"])
    assert "send_mail" in client_for("admin").get(done.waiting["url"]).text


def test_a_clients_tool_is_returned_to_it_and_its_result_goes_on(site, complete):
    site.model.script(call("weather", city="Oslo"), "Cold.")
    choice = complete(tools=[WEATHER]).choices[0]
    [made] = choice.message.tool_calls
    assert (choice.finish_reason, made.function.name) == ("tool_calls", "weather")
    assert json.loads(made.function.arguments) == {"city": "Oslo"}
    messages = [
        {"role": "user", "content": "Hello"},
        choice.message.model_dump(),
        {"role": "tool", "tool_call_id": made.id, "content": "-3"},
    ]
    assert complete(messages=messages, tools=[WEATHER]).choices[0].message.content == "Cold."
    assert site.model.requests[-1].messages[-1] == Message("tool", "-3", tool_call_id=made.id)


def test_a_clients_tool_hides_the_servers_of_that_name(site, client):
    site.add_page("/hours", title="Hours")
    site.model.script(call("set_field", path="/hours", field="title", value="Open"))
    done = ask(client, "Go", tools=[{"type": "function", "function": {"name": "set_field"}}])
    assert (done.choices[0].finish_reason, offered(site).count("set_field")) == ("tool_calls", 1)
    assert "change_set" not in done.model_extra


def test_tool_choice_narrows_what_is_offered(site, client):
    site.model.respond(lambda request: "Fine.")
    other = {"type": "function", "function": {"name": "other"}}
    ask(client, "Go", tools=[WEATHER, other], tool_choice={"type": "function", "function": {"name": "other"}})
    assert (offered(site), site.model.requests[-1].must_call) == (["other"], True)
    ask(client, "Go", tools=[WEATHER], tool_choice="none")
    assert ("weather" in offered(site), "get_content" in offered(site)) == (False, True)
    for mode in ("auto", "required"):
        ask(client, "Go", tools=[WEATHER, other], tool_choice=allowed(mode, "other"))
        assert {"weather", "other"} & set(offered(site)) == {"other"}
        assert site.model.requests[-1].must_call == (mode == "required")


def test_an_agent_may_read_before_the_call_that_is_required(site, client):
    site.add_page("/hours", title="Open at nine")
    site.model.script(call("get_content", path="/hours"), call("weather"))
    [choice] = ask(client, "Go", tools=[WEATHER], tool_choice="required").choices
    assert [each.function.name for each in choice.message.tool_calls] == ["weather"]
    assert "Open at nine" in seen(site)[-1]
    assert [each.must_call for each in site.model.requests] == [True, True]


def test_names_narrow_the_agents_tools_and_never_widen_them(site, client):
    site.add_agent("reader", allowedToolScopeIds=["content-read", "search"])
    site.model.respond(lambda request: "Fine.")
    ask(client, "Go", "reader", extra_body={"tools": ["GET_CONTENT", "search", "set_field", "unknown"]})
    assert {"get_content", "search_content"} <= set(offered(site))
    assert {"set_field", "list_content"}.isdisjoint(offered(site))


def test_parameters_reach_the_model_but_cannot_raise_the_profiles_limit(site, client):
    site.model.respond(lambda request: "Fine.")
    site.change("profile", "default", settings={"maxTokens": 100, "temperature": 1})
    ask(client, "Go", max_tokens=5000, temperature=0, top_p=0.5, stop="END", seed=7, presence_penalty=1)
    ask(client, "Go", max_completion_tokens=9)
    first, second = site.model.requests
    assert (first.max_tokens, first.temperature, first.top_p, first.stop, first.seed) == (
        100,
        0,
        0.5,
        ["END"],
        7,
    )
    assert (second.max_tokens, second.temperature) == (9, 1)


def test_a_cut_off_reply_says_so_and_stages_nothing(site, api, complete):
    site.add_page("/hours", title="Hours")
    site.model.script(
        call("set_field", path="/hours", field="title", value="Open"), reply("I have ch", "length")
    )
    done = complete(max_tokens=3)
    assert (done.choices[0].message.content, done.choices[0].finish_reason) == ("I have ch", "length")
    run = api("GET", f"runs/{done.run_id}")
    assert (run["error"]["code"], run["changeSetId"]) == ("truncated", None)
    assert "edits that it made were not kept" in done.warnings[0]


def test_a_response_format_gives_json_alone(site, client, complete):
    class Title(pydantic.BaseModel):
        title: str

    site.add_page("/hours", title="Hours")
    fenced = 'Sure:\n```json\n{"title": "Open"}\n```'
    site.model.script(fenced, call("set_field", path="/hours", field="title", value="Open"), fenced)
    parsed = client.chat.completions.parse(
        model="assistant", messages=[{"role": "user", "content": "Go"}], response_format=Title
    )
    assert parsed.choices[0].message.parsed == Title(title="Open")
    done = complete(response_format={"type": "json_object"})
    assert (json.loads(done.choices[0].message.content), done.change_set["status"]) == (
        {"title": "Open"},
        "pending",
    )


def test_images_and_parts_reach_the_model_after_the_agents_instructions(site, client):
    site.add_agent("seer", instructions="Be brief.")
    site.model.script("A dot.")
    parts = [{"type": "text", "text": "What is it?"}, {"type": "image_url", "image_url": {"url": PNG}}]
    messages = [{"role": "developer", "content": "Use Danish."}, {"role": "user", "content": parts}]
    client.chat.completions.create(model="seer", messages=messages)
    system, user = site.model.requests[0].messages
    assert (system.text, user.text, user.images[0].url) == ("Be brief.\n\nUse Danish.", "What is it?", PNG)


def test_guardrails_hold_for_both_ways(site, complete):
    site.guard(("PreGenerate", "Block", "forbidden"), ("PostGenerate", "Redact", r"\d{4}"))
    site.model.script("The code is 1234 today.")
    assert "1234" not in complete().choices[0].message.content
    with pytest.raises(openai.BadRequestError) as refused:
        complete("The forbidden word")
    assert refused.value.code == "content_filter"


@pytest.mark.parametrize(
    ("code", "raised", "status", "retry"),
    [
        ("too_long", openai.BadRequestError, 400, "false"),
        ("rate_limited", openai.RateLimitError, 429, "true"),
        ("unauthorized", openai.InternalServerError, 502, "false"),
        ("timeout", openai.InternalServerError, 504, "false"),
    ],
)
def test_a_failure_before_any_text_is_an_http_error(site, complete, code, raised, status, retry):
    site.model.script(ModelError("It went wrong.", code=code))
    with pytest.raises(raised, match="It went wrong") as failed:
        complete()
    headers = failed.value.response.headers
    assert (failed.value.status_code, headers["X-Should-Retry"]) == (status, retry)
    assert ("Retry-After" in headers, headers.get_list("Cache-Control")) == (retry == "true", ["no-store"])


def test_a_client_is_not_told_to_repeat_a_turn_whose_tools_have_run(site, client):
    site.model.script(call("list_content", path="/"), ModelError("Busy.", code="rate_limited"))
    with pytest.raises(openai.RateLimitError) as failed:
        ask(client, "Go")
    assert failed.value.response.headers["X-Should-Retry"] == "false"


def test_a_reply_that_breaks_off_is_tried_again_only_if_none_of_it_was_sent(site, client, monkeypatch):
    monkeypatch.setattr("random.uniform", lambda least, most: 0)
    whole = site.model.chat

    def breaking_off(request, line):
        monkeypatch.setattr(site.model, "chat", whole)
        line.on_text("Half ")
        raise ModelError("It broke off.", code="interrupted", retryable=True)

    site.model.respond(lambda request: "Whole.")
    monkeypatch.setattr(site.model, "chat", breaking_off)
    assert ask(client, "Go").choices[0].message.content == "Whole."
    monkeypatch.setattr(site.model, "chat", breaking_off)
    chunks = ask(client, "Go", stream=True)
    assert [next(chunks).choices[0].delta.content for _ in range(2)] == ["", "Half "]
    with pytest.raises(openai.APIError, match="broke off"):
        next(chunks)


def test_who_may_not_run_an_agent_is_refused(site, client, openai_for):
    site.add_user("viewer", "viewer")
    site.add_user("spent")
    site.set_policy(userBudget={"tokens": 0})
    for asker, model, raised, code in [
        (client.with_options(api_key="cd_wrong"), "assistant", openai.AuthenticationError, "unauthorized"),
        (openai_for("viewer"), "assistant", openai.PermissionDeniedError, "forbidden"),
        (openai_for("spent"), "assistant", openai.RateLimitError, "insufficient_quota"),
        (client, "nobody", openai.NotFoundError, "model_not_found"),
    ]:
        with pytest.raises(raised) as refused:
            ask(asker, "Go", model=model)
        assert refused.value.code == code
    assert site.model.requests == []


@pytest.mark.parametrize("path", ["/responses", "/v1/completions", "/chat/completions"])
def test_a_client_that_calls_another_route_is_told_what_to_set(client_for, path):
    answer = client_for("admin").post(path, json={})
    assert answer.status_code == 404
    assert "or Responses, with the base URL http://localhost/v1." in answer.json["error"]["message"]


def test_a_broken_character_in_a_transcript_does_not_end_the_conversation(site, client_for):
    site.model.script("Fine.")
    messages = [
        {"role": "user", "content": "Cut \ud83d"},
        {"role": "assistant", "content": [{"type": "text", "text": "a\0b"}]},
        {"role": "user", "content": "Go on"},
    ]
    body = json.dumps({"model": "assistant", "messages": messages})
    assert client_for("admin").post("/v1/chat/completions", data=body).status_code == 200
    assert seen(site) == ["Cut \ufffd", "a\ufffdb", "Go on"]


def user(content):
    return {"messages": [{"role": "user", "content": content}]}


@pytest.mark.parametrize(
    ("wrong", "param"),
    [
        ({"model": None}, "model"),
        ({"messages": []}, "messages"),
        ({"messages": ["Hello"]}, "messages[0]"),
        ({"messages": [{"role": "king", "content": "Hello"}]}, "messages[0].role"),
        (user(" "), "messages"),
        (user(7), "messages[0].content"),
        (
            user([{"type": "image_url", "image_url": {"url": "https://example.com/a.png"}}]),
            "messages[0].content[0].image_url",
        ),
        (
            user([{"type": "image_url", "image_url": {"url": "data:image/png;base64,AAAA"}}]),
            "messages[0].content[0].image_url",
        ),
        ({"max_tokens": 0}, "max_tokens"),
        ({"max_tokens": True}, "max_tokens"),
        ({"temperature": "hot"}, "temperature"),
        ({"stop": [1]}, "stop"),
        ({"stream": "yes"}, "stream"),
        ({"tools": [WEATHER, WEATHER]}, "tools[1].function.name"),
        ({"tool_choice": "required"}, "tool_choice"),
        (
            {"response_format": {"type": "json_schema", "json_schema": {"schema": {"type": 7}}}},
            "response_format.json_schema.schema",
        ),
        ({"n": 2}, "n"),
        ({"logprobs": True}, "logprobs"),
        ({"web_search_options": {}}, "web_search_options"),
        ({"tools": [WEATHER], "tool_choice": allowed("auto", "weather", "other")}, "tool_choice"),
        ({"model": "describer", "response_format": {"type": "json_object"}}, "response_format"),
        ({"model": "describer", "tools": [WEATHER], "tool_choice": "required"}, "tool_choice"),
        (
            {"messages": [{"role": "tool", "content": [{"type": "image_url", "image_url": PNG}]}]},
            "messages[0].content[0].type",
        ),
    ],
)
def test_a_wrong_parameter_is_named_and_starts_no_run(api, client_for, wrong, param):
    answer = client_for("admin").post(
        "/v1/chat/completions", json={"model": "assistant"} | user("Hello") | wrong
    )
    assert (answer.status_code, answer.json["error"]["param"]) == (400, param)
    assert api("GET", "runs")["total"] == 0
