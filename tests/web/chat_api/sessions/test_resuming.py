"""A turn that stops for the client's tools, and goes on with their results."""

import dataclasses
import json

import pytest

from copydesk import ChatReply, Message
from copydesk.testing import call
from support.sessions import Chat, read_page, retitle, seen

TOOLS = [{"type": "function", "function": {"name": "weather"}}]
SIGNATURE = {"extra_content": {"google": {"thought_signature": "c2ln"}}}


def thinking(text, *calls):
    message = Message("assistant", text, tool_calls=calls, reasoning=f"Why I say: {text}")
    return ChatReply(message=message, finish_reason="stop")


def answer(chat, text):
    """As a client does that keeps only what OpenAI defines."""
    reply = chat.messages[-1]
    reply["tool_calls"] = [{key: each[key] for key in ("id", "function")} for each in reply["tool_calls"]]
    chat.messages += [
        {"role": "tool", "tool_call_id": each["id"], "content": text} for each in reply["tool_calls"]
    ]


@pytest.fixture(params=["named", "correlated"])
def chat(request, client, session):
    return Chat(client, session_id=session if request.param == "named" else None)


def test_the_model_goes_on_with_all_that_it_read_and_thought(site, chat):
    site.add_page("/long", body="Rain. " * 1000)
    signed = dataclasses.replace(call("weather", town="Åre"), extra=SIGNATURE)
    first, second = (
        thinking("Both.", signed, call("weather", town="Oslo")),
        thinking("More.", call("weather")),
    )
    site.model.script(call("get_content", path="/long"), first, second)
    calls = chat.say("Is it dry?", tools=TOOLS).choices[0].message.tool_calls
    assert [each.model_extra for each in calls] == [SIGNATURE, {}]
    for result in ("Wet", "Wetter"):
        before = site.model.requests[-1].messages
        answer(chat, result)
        chat.send(tools=TOOLS)
        assert site.model.requests[-1].messages[: len(before)] == before
    sent = site.model.requests[-1].messages
    assert (sent[4], sent[7]) == (first.message, second.message)
    assert [each.text for each in sent[4:]] == ["Both.", "Wet", "Wet", "More.", "Wetter"]
    chat.say("Thanks")
    assert not any(each.reasoning for each in site.model.requests[-1].messages)


def test_the_last_reply_links_to_edits_from_before_the_calls(site, chat):
    site.model.script(retitle("Open"), call("weather"), call("weather"), "Done.")
    staged = chat.say("Retitle it", tools=TOOLS).change_set
    for _ in range(2):
        answer(chat, "Wet")
        last = chat.send(tools=TOOLS)
    assert last.choices[0].message.content == f"Done.\n\nReview the changes: {staged['url']}"
    assert last.change_set == staged
    thanked = chat.say("Thanks")
    assert (thanked.session_id, hasattr(thanked, "change_set")) == (last.session_id, False)


def test_a_reply_that_the_client_parted_is_seen_once(site, chat):
    site.model.script(thinking("I will look.", call("weather")))
    chat.say("Is it dry?", tools=TOOLS)
    answer(chat, "Wet")
    chat.messages.insert(1, {"role": "assistant", "content": chat.messages[1].pop("content")})
    chat.send(tools=TOOLS)
    assert seen(site) == ["Is it dry?", "I will look.weather", "Wet"]


@pytest.mark.parametrize(("arguments", "is_known"), [('{ "day":1 }', True), ('{"day": 2}', False)])
def test_a_call_that_the_client_has_edited_is_seen_as_it_was_made(site, client, arguments, is_known):
    chat = Chat(client)
    site.model.script(thinking("", call("weather", day=1)))
    chat.say("Is it dry?", tools=TOOLS)
    answer(chat, "Wet")
    chat.messages[1]["tool_calls"][0]["function"]["arguments"] = arguments
    chat.send(tools=TOOLS)
    asking = site.model.requests[-1].messages[2]
    assert json.loads(asking.tool_calls[0].arguments) == json.loads(arguments)
    assert bool(asking.reasoning) == is_known


def test_what_was_read_is_not_given_back_once_its_user_no_longer_reaches_it(site, openai_for):
    site.add_user("ann", content_roots=["/"])
    chat = Chat(openai_for("ann"))
    site.model.script(read_page(), call("weather"))
    chat.say("Is it dry?", tools=TOOLS)
    site.core.accounts.groups.change(site.admin, "ann", {"contentRoots": ["/news"]})
    answer(chat, "Wet")
    chat.send(tools=TOOLS)
    assert seen(site) == ["Is it dry?", "weather", "Wet"]


def test_a_client_can_ask_for_one_call_at_a_time(site, chat):
    site.model.script(thinking("", call("weather", day=1), read_page(), call("weather", day=2)))
    [made] = chat.say("Go", tools=TOOLS, parallel_tool_calls=False).choices[0].message.tool_calls
    assert made.function.arguments == '{"day": 1}'
    answer(chat, "Wet")
    chat.send(tools=TOOLS)
    assert seen(site)[1:3] == ["weatherget_content", "Wet"]


def test_the_copilot_shows_the_results_with_their_calls(site, client_for, chat):
    site.model.script(thinking("", call("weather", day=1), call("weather", day=2)))
    chat.say("Is it dry?", tools=TOOLS)
    answer(chat, "Wet")
    chat.send(tools=TOOLS)
    [kept] = site.core.conversations.listing(site.admin).items
    page = client_for("admin").get("/copilot/thread", query_string={"conversation": kept.id}).text
    assert page.count("Wet</pre>") == page.count("Wet") == page.count("For your chat program") == 2
    assert ("No result" in page, "Done." in page, "Reply 1" in page) == (False, False, True)
