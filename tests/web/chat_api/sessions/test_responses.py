"""The Responses API, through the official client."""

import base64
import json

import openai
import pydantic
import pytest
from openai.types.responses import Response, ResponseStreamEvent

from copydesk import ChatReply, Message, ModelError, Usage
from copydesk.testing import call
from support.sessions import conversations, read_page, retitle, seen, told, user

WEATHER = {"type": "function", "name": "weather", "parameters": {"type": "object"}, "strict": False}
PNG = "data:image/png;base64," + base64.b64encode(b"\x89PNG\r\n\x1a\n").decode()
EVENT = pydantic.TypeAdapter(ResponseStreamEvent)


@pytest.fixture
def create(client):
    return lambda input="Go", **options: client.responses.create(model="assistant", input=input, **options)


@pytest.fixture(params=["whole", "streamed"])
def respond(request, create):
    """Either way, all that is sent must be of the client's own types."""

    def whole(*input, **options):
        return Response.model_validate(create(*input, **options).to_dict())

    def streamed(*input, **options):
        events = [EVENT.validate_python(each.to_dict()) for each in create(*input, stream=True, **options)]
        response = events[-1].response
        assert [each.sequence_number for each in events] == list(range(len(events)))
        assert events[-1].type == f"response.{response.status}"
        assert "".join(e.delta for e in events if e.type.endswith("text.delta")) == response.output_text
        assert [each.item for each in events if each.type.endswith("item.done")] == response.output
        return response

    return whole if request.param == "whole" else streamed


def result(asked, text):
    return {"type": "function_call_output", "call_id": asked.call_id, "output": text}


def test_an_edit_is_staged_and_the_reply_links_to_its_review(site, respond):
    said = ChatReply(message=Message("assistant", "Done."), finish_reason="stop", usage=Usage(7, 2))
    site.model.script(retitle("Open"), said)
    response = respond("Retitle it", instructions="Use Danish.", max_output_tokens=50)
    assert response.output_text == f"Done.\n\nReview the changes: {response.change_set['url']}"
    assert [each.after for each in site.changes(response.change_set["id"])] == ["Open"]
    assert (response.status, response.instructions) == ("completed", "Use Danish.")
    assert response.usage.total_tokens == response.usage.input_tokens + response.usage.output_tokens >= 9
    assert (site.model.requests[0].max_tokens, "Use Danish." in told(site)) == (50, True)


def test_a_tool_is_echoed_whatever_its_numbers(respond):
    parameters = {"type": "object", "properties": {"n": {"type": "integer", "maximum": 2**100}}}
    assert respond(tools=[WEATHER | {"parameters": parameters}]).tools[0].parameters == parameters


def test_a_cut_off_reply_is_incomplete(site, respond):
    site.model.script(ChatReply(message=Message("assistant", "I ha"), finish_reason="length"))
    response = respond(max_output_tokens=3)
    assert (response.status, response.incomplete_details.reason) == ("incomplete", "max_output_tokens")
    assert response.output_text == "I ha"


def test_the_clients_helpers_parse_a_streamed_structured_reply(site, client):
    class Title(pydantic.BaseModel):
        title: str

    site.model.script('```json\n{"title": "Hours"}\n```')
    with client.responses.stream(model="assistant", input="Name it", text_format=Title) as stream:
        assert stream.get_final_response().output_parsed == Title(title="Hours")


@pytest.mark.parametrize("way", ["resent", "resent unstored", "previous", "referred"])
def test_the_model_goes_on_from_the_clients_tools_with_all_that_it_had(site, respond, way):
    both = Message("assistant", "Both.", tool_calls=(call("weather", town="Åre"), call("weather")))
    site.model.script(read_page(), ChatReply(message=both, finish_reason="stop"), "Wet.")
    options = {"tools": [WEATHER], "store": way != "resent unstored"}
    first = respond([user("Is it dry?")], **options)
    said, *calls = first.output
    assert [json.loads(each.arguments) for each in calls] == [{"town": "Åre"}, {}]
    before, results = seen(site), [result(calls[0], "Rain"), result(calls[1], "Snow")]
    if way == "previous":
        options["previous_response_id"] = first.id
    else:
        reply = {"type": "item_reference", "id": said.id} if way == "referred" else said
        results = [user("Is it dry?"), reply, *calls, *results]
    assert respond(results, **options).output_text == "Wet."
    assert seen(site) == [*before, "Both.weatherweather", "Rain", "Snow"]


def test_responses_that_follow_each_other_share_a_change_set(site, create):
    site.model.script(retitle("Open"), "Done.", retitle("Op"), "Done.")
    first = create("Retitle it")
    second = create("Shorter", previous_response_id=first.id)
    assert (second.change_set["id"], second.session_id) == (first.change_set["id"], first.session_id)
    assert [each.after for each in site.changes(second.change_set["id"])] == ["Op"]


def test_one_response_can_be_followed_twice_and_both_go_on(site, create):
    root = create("Root")
    left, right = (create(text, previous_response_id=root.id) for text in ("Left", "Right"))
    create("More", previous_response_id=left.id)
    assert seen(site) == ["Root", "Reply 1", "Left", "Reply 2", "More"]
    create([{"role": "assistant", "content": "Aside"}, user("More")], previous_response_id=right.id)
    assert seen(site) == ["Root", "Reply 1", "Right", "Reply 3", "Aside", "More"]


def test_a_response_outlasts_its_session(site, create):
    first = create([user("Old"), {"role": "assistant", "content": "Older"}, user("One")])
    site.core.inquiries.sessions.close(site.admin, first.session_id)
    create("Two", previous_response_id=first.id)
    assert conversations(site) == [["Old", "Older", "One", "Reply 1", "Two", "Reply 2"]]
    assert seen(site) == ["Old", "Older", "One", "Reply 1", "Two"]


def test_only_its_user_can_follow_a_response_and_only_while_it_is_kept(site, create, openai_for):
    site.add_user("ed")
    kept, unkept = create(), create(store=False)
    assert (kept.store, unkept.store, len(conversations(site))) == (True, False, 1)

    def refused(username, id):
        with pytest.raises(openai.NotFoundError) as error:
            openai_for(username).responses.create(model="assistant", input="Go", previous_response_id=id)
        return error.value.code

    codes = {refused("ed", kept.id), refused("admin", unkept.id), refused("admin", "resp_1")}
    site.core.conversations.delete(site.admin, site.core.conversations.listing(site.admin).items[0].id)
    assert codes | {refused("admin", kept.id)} == {"previous_response_not_found"}


def test_images_and_files_reach_the_model(site, client, create):
    uploaded = client.files.create(file=("a.txt", b"Open at nine."), purpose="user_data")
    parts = [
        {"type": "input_text", "text": "Read these\0"},
        {"type": "input_image", "image_url": PNG},
        {"type": "input_file", "file_id": uploaded.id},
        {"type": "input_file", "filename": "b.txt", "file_data": "data:text/plain,Shut%20at%20five."},
    ]
    create([{"type": "reasoning", "id": "rs_1", "summary": []}, {"role": "user", "content": parts}])
    asked = site.model.requests[0].messages[-1]
    assert [each.url for each in asked.images] == [PNG]
    assert all(text in asked.text for text in ("Read these\ufffd", "Open at nine.", "Shut at five."))


def test_a_forced_call_offers_only_that_tool(site, create):
    site.model.script(call("weather"))
    create(tools=[WEATHER, WEATHER | {"name": "tide"}], tool_choice={"type": "function", "name": "weather"})
    assert [each.name for each in site.model.requests[0].tools] == ["weather"]


def test_a_failure_raises_before_the_first_text_and_after_it(site, create, monkeypatch):
    site.model.script(ModelError("It went wrong.", code="too_long"))
    with pytest.raises(openai.BadRequestError, match="It went wrong"):
        create(stream=True)

    def break_off(request, call):
        call.on_text("Half")
        raise ModelError("It broke off.")

    monkeypatch.setattr(site.model, "chat", break_off)
    with pytest.raises(openai.APIError, match="It broke off"):
        list(create(stream=True))


@pytest.mark.parametrize(
    ("body", "parameter"),
    [
        ({"input": 3}, "input"),
        ({"input": " "}, "input"),
        ({"input": [{"type": "function_call_output", "call_id": "a", "output": "b"}]}, "input"),
        ({"input": [{"type": "web_search_call"}]}, "input[0].type"),
        ({"input": [{"type": "item_reference"}]}, "input[0].id"),
        ({"input": [{"type": "function_call", "name": "a"}]}, "input[0].call_id"),
        ({"tools": [{"type": "web_search"}]}, "tools[0].type"),
        ({"text": {"format": {"type": "json_schema", "schema": {"type": 3}}}}, "text.format.schema"),
        ({"background": True}, "background"),
        ({"conversation": "conv_1"}, "conversation"),
    ],
)
def test_a_wrong_parameter_is_named(site, create, body, parameter):
    with pytest.raises(openai.BadRequestError) as refused:
        create(extra_body=body)
    assert (refused.value.param, site.model.requests) == (parameter, [])
